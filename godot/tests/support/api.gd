extends RefCounted
## Describes all that is public, a fact a line, so that a compatible change only ever adds lines.

const Classes := preload("classes.gd")
const DUMP := "res://tests/api.txt"


static func recorded():
	return Array(FileAccess.get_file_as_string(DUMP).split("\n", false))


static func current():
	var lines = of_settings() + of_shader("res://addons/loam/shaders/toon.gdshader")
	for name in Classes.native():
		lines += of_class(name)
	for name in Classes.SHORT_NAMES.keys().filter(ClassDB.class_exists):
		lines += of_class(name, ClassDB.get_parent_class(name))
	for script in Classes.scripts():
		lines += of_script(script)
	lines.sort()
	return lines


## The lines of `lines` that `others` lacks.
static func without(lines, others):
	return lines.filter(func(line): return line not in others)


static func of_settings():
	var settings = ProjectSettings.get_property_list().filter(func(it): return it.name.begins_with("loam/"))
	# The demo overrides one for a feature tag.
	settings = settings.filter(func(it): return "." not in it.name)
	var describe = func(it):
		return "setting %s = %s" % [_typed(it), _literal(ProjectSettings.property_get_revert(it.name))]
	return settings.map(describe)


## From its text, since a headless Godot keeps no defaults.
static func of_shader(path):
	var uniforms = RegEx.create_from_string(r"(?m)^uniform (\w+ \w+)[^=;]*(=[^;]*)?;").search_all(
		load(path).code
	)
	return uniforms.map(
		func(it): return ("%s uniform %s %s" % ([path] + Array(it.strings.slice(1)))).strip_edges()
	)


## `source` is the class that declares the members, which a short name inherits.
static func of_class(name, source = name):
	var facts = ["extends " + ClassDB.get_parent_class(source)]
	var sample = null
	if Engine.has_singleton(name):
		facts.append("is a singleton")
		sample = Engine.get_singleton(name)
	elif ClassDB.can_instantiate(name):
		facts.append("func new()")
		sample = ClassDB.instantiate(name)
	facts += _members(
		Classes.properties(source),
		Classes.methods(source),
		ClassDB.class_get_signal_list(source, true),
		sample
	)
	for constant in ClassDB.class_get_integer_constant_list(source, true):
		var value = ClassDB.class_get_integer_constant(name, constant)
		var group = ClassDB.class_get_integer_constant_enum(name, constant, true)
		facts.append("const %s%s = %d" % [group + "." if group else "", constant, value])
	if not Engine.has_singleton(name):
		_discard(sample)
	return facts.map(func(fact): return "%s %s" % [name, fact])


## A script is known by its path as well as by its name, since scenes store the path.
static func of_script(script: Script):
	var facts = ["extends " + script.get_instance_base_type()]
	if script.get_global_name():
		facts.append("class_name " + script.get_global_name())
	var sample = script.new() if script.can_instantiate() else null
	var properties = script.get_script_property_list().filter(Classes.is_public)
	var methods = script.get_script_method_list().filter(Classes.is_public)
	facts += _members(properties, methods, script.get_script_signal_list(), sample)
	var constants = script.get_script_constant_map()
	for name in constants.keys().filter(func(it): return not it.begins_with("_")):
		if constants[name] is Dictionary:
			for key in constants[name]:
				facts.append("const %s.%s = %s" % [name, key, _literal(constants[name][key])])
		else:
			facts.append("const %s = %s" % [name, _literal(constants[name])])
	_discard(sample)
	return facts.map(func(fact): return "%s %s" % [script.resource_path, fact])


static func _members(properties, methods, signals, sample):
	var facts = []
	for property in properties:
		var default = " = " + _literal(sample.get(property.name)) if sample else ""
		var stored = ", saved" if property.usage & PROPERTY_USAGE_STORAGE else ""
		facts.append("var " + _typed(property) + default + stored)
	for method in methods:
		facts += _signatures(method)
	for it in signals.filter(Classes.is_public):
		facts.append("signal %s(%s)" % [it.name, ", ".join(it.args.map(_typed))])
	return facts


## One for each number of arguments that it takes.
static func _signatures(method):
	var arguments = method.args.map(_typed)
	var required = arguments.size() - method.default_args.size()
	var keyword = "static func" if method.flags & METHOD_FLAG_STATIC else "func"
	var signatures = []
	for count in range(required, arguments.size() + 1):
		if count > required:
			arguments[count - 1] += " = " + _literal(method.default_args[count - 1 - required])
		var list = ", ".join(arguments.slice(0, count))
		signatures.append("%s %s(%s) -> %s" % [keyword, method.name, list, _type(method["return"])])
	return signatures


static func _typed(value):
	return "%s: %s" % [value.name, _type(value)]


static func _type(value):
	if value.type == TYPE_NIL:
		return "Variant" if value.usage & PROPERTY_USAGE_NIL_IS_VARIANT else "void"
	if value.type == TYPE_ARRAY and value.hint == PROPERTY_HINT_ARRAY_TYPE:
		return "Array[%s]" % value.hint_string
	return value["class_name"] if value["class_name"] else type_string(value.type)


static func _literal(value):
	if value is Object:
		return value.resource_path if value is Resource and value.resource_path else value.get_class()
	return var_to_str(value).replace("\n", "\\n")


static func _discard(sample):
	if sample and sample is not RefCounted:
		sample.free()
