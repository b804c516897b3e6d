extends "../support/case.gd"
## Nodes in a scene that is open in the real editor.

const Props := preload("../support/props.gd")

var scene


func open_bare_nodes():
	await ticks(10)
	EditorInterface.open_scene_from_path("res://tests/editor/bare_nodes.tscn")
	afterwards(EditorInterface.close_scene)
	scene = EditorInterface.get_edited_scene_root()


func add_to_scene(node, name):
	node.name = name
	add(node, scene).owner = scene
	return node


## What the Scene dock shows behind a node's warning sign.
func warning_of(name):
	# The dock refreshes on a timer of half a second.
	await ticks(45)
	var dock = EditorInterface.get_base_control().find_children("", "SceneTreeDock", true, false)[0]
	var editors = dock.find_children("", "SceneTreeEditor", true, false)
	var editor = editors.filter(func(it): return it.get_window() == tree.root)[0]
	var items = editor.find_children("", "Tree", false, false)[0].get_root().get_children()
	var item = items.filter(func(it): return it.get_text(0) == name)[0]
	var tips = range(item.get_button_count(0)).map(func(index): return item.get_button_tooltip_text(0, index))
	return "".join(tips.filter(func(tip): return "warning" in tip)).replace("\n", " ")


func check_warns(name, words):
	var warning = await warning_of(name)
	check(words in warning if words else warning.is_empty(), "%s warns '%s'" % [name, warning])


func test_a_node_says_what_it_lacks_until_it_has_it():
	await open_bare_nodes()
	await check_warns("Grass", "Grass needs a terrain")
	await check_warns("Pad", "no LoamTerrain3D")
	await check_warns("Scatter", "Scatter needs a terrain")
	await check_warns("Fish", "child of a LoamTerrain3D")
	await check_warns("Road", "two points")
	await check_warns("Character", "Add a CollisionShape3D")
	await check_warns("Dungeon", "nothing to build")
	var terrain = add_to_scene(LoamTerrain3D.new(), "Terrain")
	Props.with_shape(scene.get_node("Character"), CapsuleShape3D.new())
	scene.get_node("Dungeon").plan = LoamDungeonPlan.new()
	scene.get_node("Road").curve = Props.curve([Vector3.ZERO, Vector3.RIGHT * 9])
	for name in ["Terrain", "Road", "Sky", "Pad", "Character", "Dungeon"]:
		await check_warns(name, "")
	terrain.position.x = 1
	scene.get_node("Dungeon").plan.rooms.clear()
	await check_warns("Terrain", "has no effect")
	await check_warns("Dungeon", "no rooms")


func test_an_ai_node_says_what_it_lacks_until_it_has_it():
	await open_bare_nodes()
	await check_warns("Brain", "no body to move")
	await check_warns("Routine", "Add to Stops")
	await check_warns("Tree", "Add a LoamBTSelector")
	await check_warns("Inverter", "nothing to run")
	await check_warns("Action", "Attach a script")
	var stops = [LoamRoutineStop.new(), LoamRoutineStop.new()]
	scene.get_node("Brain").controls_body = false
	scene.get_node("Routine").stops = stops
	scene.get_node("Inverter").reparent(scene.get_node("Tree"))
	await check_warns("Brain", "")
	await check_warns("Tree", "")
	await check_warns("Routine", "same hour")
	stops[1].hour = 1
	await check_warns("Routine", "")
	stops[1].offset.x = 900
	await check_warns("Routine", "too far to walk")


func test_the_vr_nodes_say_what_they_lack_and_an_arc_shows_itself():
	await open_bare_nodes()
	var arc = add_to_scene(LoamTeleportArc3D.new(), "Arc")
	add_to_scene(LoamXRRig3D.new(), "BareRig")
	await check_warns("Arc", "Set Head")
	await check_warns("BareRig", "rig.tscn")
	await check_warns("BareRig", "XR > OpenXR > Enabled")
	check(arc._look.dots.visible and arc._points.size() > 50, "the arc is not drawn")
	use_setting("xr/openxr/enabled", true)
	use_setting("xr/shaders/enabled", true)
	arc.head = add_to_scene(load("res://addons/loam/xr/rig.tscn").instantiate(), "Rig")
	await check_warns("Arc", "")
	await check_warns("Rig", "")


func test_neither_the_clock_nor_a_character_moves():
	await open_bare_nodes()
	await ticks(30)
	check_equal([GameClock.total_seconds, scene.get_node("Character").position], [0.0, Vector3.ZERO])


func test_the_sky_shows_its_own_hour():
	await open_bare_nodes()
	await ticks(2)
	check(scene.get_node("Sky").get_sun().visible, "the editor shows midnight")


func test_undoing_a_preset_brings_back_every_value():
	var settings = LoamTerrainSettings.new()
	settings.hill_height = 12
	EditorInterface.edit_resource(settings)
	await ticks(5)
	var rows = EditorInterface.get_inspector().find_children("", "EditorProperty", true, false)
	var row = rows.filter(func(it): return it.get_edited_property() == "preset")[0]
	row.emit_changed("preset", LoamTerrainSettings.PRESET_PRAIRIE)
	await ticks(2)
	check_equal(settings.hill_height, 20.0)
	var manager = EditorInterface.get_editor_undo_redo()
	manager.get_history_undo_redo(manager.get_object_history_id(settings)).undo()
	check_equal([settings.hill_height, settings.ridge_height], [12.0, 220.0])
	manager.clear_history()
	EditorInterface.inspect_object(null)


func test_persistent_nodes_warn_of_a_shared_id_and_of_a_property_that_is_not_there():
	await open_bare_nodes()
	await check_warns("Dialogue", "No dialogue is loaded")
	scene.set_script(Props.script("extends Node3D\nvar coins = 0"))
	var pair = ["First", "Second"].map(func(name): return add_to_scene(LoamPersistent.new(), name))
	pair[0].properties = ["coins", "Sky:hour"]
	await check_warns("First", "")
	for persistent in pair:
		persistent.id = "chest"
	await check_warns("First", "../Second has the Id 'chest' too")
	await check_warns("Second", "../First has the Id 'chest' too")
	pair[1].id = "barrel"
	pair[1].properties = ["cions"]
	await check_warns("First", "")
	await check_warns("Second", "Cannot save the property 'cions'")


func test_a_translation_template_takes_in_a_dialogue():
	var parser = load("res://addons/loam/editor/dialogue_messages.gd").new()
	var messages = parser._parse_file("res://tests/fixtures/ferry.json").map(func(it): return it[0])
	check(["Cat", "Three coins.", "Too dear", "Goodbye"].all(messages.has), str(messages))
	check_equal(parser._parse_file("res://tests/fixtures/breakpoints.json"), [])


func test_the_inspectors_button_exports_the_open_scene():
	await open_bare_nodes()
	add_to_scene(LoamTerrain3D.new(), "Terrain").world_seed = 12
	add_to_scene(LoamWall3D.new(), "Wall")
	var client = add_to_scene(LoamClient.new(), "Client")
	await check_warns("Client", "Set Character")
	client.character = scene.get_node("Character")
	EditorInterface.inspect_object(client)
	await ticks(5)
	var buttons = EditorInterface.get_inspector().find_children("", "Button", true, false)
	buttons.filter(func(it): return it.text == "Export World")[0].pressed.emit()
	afterwards(func(): DirAccess.remove_absolute("res://world.json"))
	var world = JSON.parse_string(FileAccess.get_file_as_string(client.world_file))
	check_equal([world.seed, world.walls.size(), world.terrain.pads.size()], [12.0, 1, 1])
	for edit in [[1.0, "has changed since"], [0.0, ""]]:
		scene.get_node("Wall").position.x = edit[0]
		client.notification(Node.NOTIFICATION_EDITOR_POST_SAVE)
		await ticks(70)
		await check_warns("Client", edit[1])


func test_the_editor_exports_the_game_that_a_running_scene_has():
	await ticks(10)
	EditorInterface.open_scene_from_path("res://tests/fixtures/yard.tscn")
	afterwards(EditorInterface.close_scene)
	await ticks(10)
	var path = temporary_file(PackedByteArray())
	check_equal(EditorInterface.get_edited_scene_root().get_node("Client").export_world(path), OK)
	var kinds = func(node):
		return [node.name, node.get("body"), node.get("components", []).map(func(it): return it.keys())]
	var outline = func(file):
		return JSON.parse_string(FileAccess.get_file_as_string(file)).game.nodes.map(kinds)
	check_equal(outline.call(path), outline.call("res://tests/fixtures/world_3.json"))
