@tool
extends EditorPlugin
## The viewport tools of terrain, dungeons, walls and floors: it keeps their toolbar and hands them the mouse.
## It also lets translation templates take in dialogues, imports heightmaps, and adds the debugger's tabs.

const _TOOL := preload("tool.gd")
const _TOOLBAR := preload("toolbar.gd")
const _DEBUGGER := preload("debugger.gd")
const _DIALOGUE_MESSAGES := preload("dialogue_messages.gd")
const _DUNGEON_TOOL := preload("dungeon_tool.gd")
const _FLOOR_TOOL := preload("floor_tool.gd")
const _HEIGHTMAP_IMPORTER := preload("heightmap_importer.gd")
const _TERRAIN_TOOL := preload("terrain_tool.gd")
const _WALL_TOOL := preload("wall_tool.gd")

var _tools: Dictionary[String, _TOOL] = {}
var _tool: _TOOL
var _toolbar: _TOOLBAR
var _messages: _DIALOGUE_MESSAGES
var _importer: _HEIGHTMAP_IMPORTER
var _debugger: _DEBUGGER


## The library calls this once it has attached the script.
func _start() -> void:
	_tools = {
		"LoamDungeon3D": _DUNGEON_TOOL.new(),
		"LoamFloor3D": _FLOOR_TOOL.new(),
		"LoamTerrain3D": _TERRAIN_TOOL.new(),
		"LoamWall3D": _WALL_TOOL.new()
	}
	for tool: _TOOL in _tools.values():
		add_node_3d_gizmo_plugin(tool)
	_toolbar = _TOOLBAR.new()
	_toolbar.bake_pressed.connect(_bake)
	add_control_to_container(CONTAINER_SPATIAL_EDITOR_MENU, _toolbar)
	_messages = _DIALOGUE_MESSAGES.new()
	add_translation_parser_plugin(_messages)
	_importer = _HEIGHTMAP_IMPORTER.new()
	add_import_plugin(_importer)
	_debugger = _DEBUGGER.new()
	add_debugger_plugin(_debugger)


func _exit_tree() -> void:
	for tool: _TOOL in _tools.values():
		remove_node_3d_gizmo_plugin(tool)
	_tools.clear()
	_tool = null
	remove_control_from_container(CONTAINER_SPATIAL_EDITOR_MENU, _toolbar)
	_toolbar.free()
	remove_translation_parser_plugin(_messages)
	remove_import_plugin(_importer)
	remove_debugger_plugin(_debugger)


func _handles(object: Object) -> bool:
	return object.get_class() in _tools


func _edit(object: Object) -> void:
	if _tool:
		_tool.edit(null)
	_tool = _tools[object.get_class()] if object else null
	if _tool:
		_tool.edit(object as Node3D)
	_toolbar.show_tool(_tool)


func _forward_3d_gui_input(camera: Camera3D, event: InputEvent) -> int:
	var is_taken := _tool and is_instance_valid(_tool.node) and _tool.take_input(camera, event)
	return AFTER_GUI_INPUT_STOP if is_taken else AFTER_GUI_INPUT_PASS


## The original stays, hidden and on no layer, so that it can be edited and baked again.
func _bake() -> void:
	var node := _tool.node
	var baked: Node3D = node.call(&"bake_to_nodes")
	var undo := get_undo_redo()
	undo.create_action("Bake to Nodes", UndoRedo.MERGE_DISABLE, node)
	undo.add_do_method(self, &"_add_baked", baked, node)
	undo.add_do_reference(baked)
	undo.add_undo_method(self, &"_remove_baked", baked)
	if node == EditorInterface.get_edited_scene_root():
		# A root has no siblings, and would hide its own copy.
		baked.transform = Transform3D.IDENTITY
	else:
		undo.add_do_property(node, &"visible", false)
		undo.add_undo_property(node, &"visible", node.visible)
		undo.add_do_property(node, &"collision_layer", 0)
		undo.add_undo_property(node, &"collision_layer", node.get(&"collision_layer"))
	undo.commit_action()


func _add_baked(baked: Node, original: Node) -> void:
	var scene := EditorInterface.get_edited_scene_root()
	if original == scene:
		scene.add_child(baked, true)
	else:
		original.add_sibling(baked, true)
	baked.propagate_call(&"set_owner", [scene])


func _remove_baked(baked: Node) -> void:
	baked.get_parent().remove_child(baked)
