extends "../support/case.gd"
## Every class as the real editor shows it.

const Classes := preload("../support/classes.gd")
## Any value is as good as another.
const UNRANGED := ["LoamDungeon3D.furnishing_seed", "LoamTerrain3D.world_seed"]


func help_page(type):
	var editor = EditorInterface.get_script_editor()
	editor.goto_help("class_name:" + type)
	await tree.process_frame
	var pages = editor.find_children(type, "EditorHelp", true, false)
	return pages[0].find_children("", "RichTextLabel", false, false)[0].get_parsed_text()


func test_every_class_has_an_icon_of_its_own():
	var extension = ConfigFile.new()
	extension.load(Classes.ADDON.path_join("loam.gdextension"))
	var paths = {}
	for type in Classes.native():
		var path = Classes.ADDON.path_join(extension.get_value("icons", type, ""))
		check(ResourceLoader.exists(path, "Texture2D") and path not in paths, type + " has no icon")
		paths[path] = true


func test_every_class_and_member_has_help():
	# Godot now and then crashes when many pages are laid out on threads at once.
	listen(tree.node_added, func(node): node.set("threaded", false))
	for type in Classes.native():
		var page = await help_page(type)
		var gap = page.find("currently no description")
		check(gap < 0, "%s lacks help: %s" % [type, page.substr(maxi(gap - 150, 0), 190)])
		for member in (
			Classes.properties(type) + Classes.methods(type) + ClassDB.class_get_signal_list(type, true)
		):
			check(member.name in page, "the help of %s leaves out %s" % [type, member.name])


func test_the_help_of_a_short_name_points_at_its_class():
	listen(tree.node_added, func(node): node.set("threaded", false))
	for type in Classes.SHORT_NAMES:
		var page = await help_page(type)
		check("Another name for " + Classes.SHORT_NAMES[type] in page, page)


func test_every_number_in_the_inspector_has_a_range():
	for type in Classes.native():
		for property in Classes.properties(type):
			var name = "%s.%s" % [type, property.name]
			var is_number = property.type in [TYPE_INT, TYPE_FLOAT, TYPE_VECTOR2, TYPE_VECTOR3]
			if is_number and property.usage & PROPERTY_USAGE_EDITOR and name not in UNRANGED:
				check(property.hint != PROPERTY_HINT_NONE, name + " has no range")


func test_every_scripts_node_can_be_added_to_a_scene():
	for script in Classes.scripts():
		if ClassDB.is_parent_class(script.get_instance_base_type(), "Node"):
			var node = ClassDB.instantiate(script.get_instance_base_type())
			node.set_script(script)
			check(add(node).is_node_ready(), script.resource_path + " is not ready")
	await ticks(2)
