extends RefCounted
## Starts, saves and loads the game, and goes between it and the title.

const TITLE := "res://scenes/title.tscn"
const GAME := "res://scenes/demo.tscn"
const ONLINE := "res://scenes/online.tscn"
const PICKUP := "res://addons/loam/props/pickup.tscn"
const MORNING := 8.5 * 3600.0

## Where the save and the settings are.
static var folder := "user://"
## The party of a new game.
static var cuts: Array[String] = ["brisket", "shank", "offal", "sweetbread"]
## Whether the game that is being opened comes from a save.
static var is_resuming := false


static func start_morning() -> void:
	LoamClock.reset()
	LoamClock.total_seconds = MORNING


## Nothing that happens in this copy of the world belongs in a save, and nobody there is talked to.
static func make_scenery(world: Node) -> void:
	for node in world.find_children("", "LoamPersistent") + world.find_children("Bubble"):
		node.free()


static func register_scenes() -> void:
	LoamSave.register_scene(load(PICKUP) as PackedScene, "pickup")


static func has_save() -> bool:
	return FileAccess.file_exists(_save_path())


## These two give the reason why they failed, or nothing.
static func save_game() -> String:
	LoamSave.save_game(_save_path())
	return LoamSave.get_error_message()


static func load_game() -> String:
	register_scenes()
	LoamSave.load_game(_save_path())
	return LoamSave.get_error_message()


static func new_game(tree: SceneTree, party: Array[String]) -> void:
	cuts = party
	LoamSave.new_game()
	tree.change_scene_to_file(GAME)


## After `load_game()`. The clock waits for the scene.
static func resume(tree: SceneTree) -> void:
	is_resuming = true
	tree.paused = true
	tree.change_scene_to_file(GAME)


static func go_to_title(tree: SceneTree) -> void:
	tree.paused = false
	tree.change_scene_to_file(TITLE)


static func _save_path() -> String:
	return folder.path_join("save.json")
