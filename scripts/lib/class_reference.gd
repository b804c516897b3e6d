extends SceneTree
## Writes the class reference as Markdown. `scripts/site` runs it.
##
## Its user arguments are a folder of Godot's class XML, and the folder to write to. Godot's own dump of an
## extension's classes has no descriptions, so those come from the library's help.

const GODOT_CLASSES := "https://docs.godotengine.org/en/stable/classes/class_%s.html"
const SECTIONS: Dictionary[String, String] = {
	"member": "Properties", "method": "Methods", "signal": "Signals", "constant": "Constants"
}
## The help's markup, as patterns, and its Markdown.
const MARKUP: Dictionary[String, String] = {
	r"\[br\]": "\n",
	r"\[/?code(?: [^\]]*)?\]": "`",
	r"\[(?:param|member|method|signal|constant|enum) ([^\]]+)\]": "`$1`",
	r"\[/?codeblock[^\]]*\]": "\n```\n",
	r"\[/?b\]": "**",
	r"\[/?i\]": "*",
	r"(?<![\w`])\[([A-Z]\w+)\]": "`$1`",
	r"\[lb\]": "[",
	r"\[rb\]": "]",
}


## A class or one of its members.
class Entry:
	var kind: String
	var attributes: Dictionary[String, String]
	var parameters := PackedStringArray()
	var result := "void"
	var text := ""


var _classes: Dictionary[String, Dictionary] = {}


func _initialize() -> void:
	var folders := OS.get_cmdline_user_args()
	for file in DirAccess.get_files_at(folders[0]):
		var entries := _read(FileAccess.get_file_as_string(folders[0].path_join(file)))
		if file.begins_with("Loam") and "." not in file.get_basename():
			_classes[file.get_basename()] = entries
	for page in LoamSimulation._get_help():
		var help := _read(page)
		var own: Dictionary = _classes.get(help["class"].attributes["name"], {})
		for key in help:
			var entry: Entry = own.get(key)
			if entry:
				entry.text = help[key].text
	var index := "# Class reference\n\nThis is the editor's F1 help.\n\n| Class | Description |\n|---|---|\n"
	for type: String in _classes.keys().filter(_is_public):
		var top: Entry = _classes[type]["class"]
		var brief := _markdown(top.text).get_slice("\n", 0)
		index += "| [%s](%s.md) | %s |\n" % [type, type, brief]
		FileAccess.open(folders[1].path_join(type + ".md"), FileAccess.WRITE).store_string(_page(type))
	FileAccess.open(folders[1].path_join("index.md"), FileAccess.WRITE).store_string(index)
	quit()


func _is_public(type: String) -> bool:
	return type not in ["LoamDriver", "LoamEditor", "LoamExportPlugin", "LoamLink", "LoamSentinel"]


## The class under the key "class", and each member under its kind and its name.
func _read(xml: String) -> Dictionary[String, Entry]:
	var entries: Dictionary[String, Entry] = {}
	var parser := XMLParser.new()
	var entry: Entry
	parser.open_buffer(xml.to_utf8_buffer())
	while parser.read() == OK:
		if parser.get_node_type() == XMLParser.NODE_TEXT and entry and parser.get_node_data().strip_edges():
			entry.text += parser.get_node_data().strip_edges() + "\n\n"
		if parser.get_node_type() != XMLParser.NODE_ELEMENT:
			continue
		var kind := parser.get_node_name()
		var values: Dictionary[String, String] = {}
		for index in parser.get_attribute_count():
			values[parser.get_attribute_name(index)] = parser.get_attribute_value(index)
		if kind == "class" or kind in SECTIONS:
			entry = Entry.new()
			entry.kind = kind
			entry.attributes = values
			entries[kind if kind == "class" else kind + " " + values["name"]] = entry
		elif kind == "param":
			entry.parameters.append(_declaration(values))
		elif kind == "return":
			entry.result = _type(values)
	return entries


func _declaration(values: Dictionary[String, String]) -> String:
	var default: String = values.get("default", values.get("value", ""))
	var type := ": " + _type(values) if "type" in values else ""
	return values["name"] + type + (" = " + default if default else "")


## As GDScript spells it.
func _type(values: Dictionary[String, String]) -> String:
	var type: String = values.get("enum", values["type"])
	return "Array[%s]" % type.trim_suffix("[]") if type.ends_with("[]") else type


func _markdown(text: String) -> String:
	for pattern in MARKUP:
		text = RegEx.create_from_string(pattern).sub(text, MARKUP[pattern], true)
	var link := RegEx.create_from_string(r"(?<!\[)`(%s)`" % "|".join(_classes.keys().filter(_is_public)))
	return (
		link
		. sub(RegEx.create_from_string(r"\n\t+").sub(text, "\n\n", true), "[`$1`]($1.md)", true)
		. strip_edges()
	)


func _page(type: String) -> String:
	var top: Entry = _classes[type]["class"]
	var base: String = top.attributes["inherits"]
	var address := base + ".md" if base in _classes else GODOT_CLASSES % base.to_lower()
	var inherits := "Inherits [%s](%s)." % [base, address] if base.is_valid_ascii_identifier() else ""
	var page := "# %s\n\n%s\n\n%s\n" % [type, inherits, _markdown(top.text)]
	for kind in SECTIONS:
		var section := ""
		for entry: Entry in _classes[type].values():
			var name: String = entry.attributes["name"]
			if (
				entry.kind == kind
				and entry.text
				and not entry.text.begins_with("Internal")
				and (not name.begins_with("_") or "virtual" in entry.attributes.get("qualifiers", ""))
			):
				section += (
					"\n### %s\n\n`%s`\n\n%s\n"
					% [name.replace("_", "\\_"), _signature(entry), _markdown(entry.text)]
				)
		page += "\n## %s\n%s" % [SECTIONS[kind], section] if section else ""
	return page


func _signature(entry: Entry) -> String:
	if entry.kind in ["member", "constant"]:
		return _declaration(entry.attributes)
	var call := "%s(%s)" % [entry.attributes["name"], ", ".join(entry.parameters)]
	var prefix := "static " if "static" in entry.attributes.get("qualifiers", "") else ""
	return call if entry.kind == "signal" else "%s%s -> %s" % [prefix, call, entry.result]
