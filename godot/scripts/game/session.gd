extends RefCounted
## Starts, saves and loads the game, and goes between it and the title.

const TITLE := "res://scenes/title.tscn"
const GAME := "res://scenes/demo.tscn"
const ONLINE := "res://scenes/online.tscn"
const PICKUP := "res://addons/loam/props/pickup.tscn"
const MORNING := 8.5 * 3600.0
## The party that the picker starts with, and that every player has on the server.
const FIRST_CUTS: Array[String] = ["brisket", "shank", "offal", "sweetbread"]
## The one save of version 0, which is a plain file.
const EARLIER := "Earlier save"

## Where the saves and the settings are.
static var folder := "user://":
	set(value):
		folder = value
		ProjectSettings.set_setting("loam/saves/folder", folder.path_join("saves"))
## The party of a new game.
static var cuts := FIRST_CUTS
## Whether the game that is being opened comes from a save.
static var is_resuming := false
## What the title screen is to say when it next opens.
static var news := ""


static func start_morning() -> void:
	LoamClock.reset()
	LoamClock.total_seconds = MORNING


## Nothing that happens in this copy of the world belongs in a save, and nobody there is talked to.
static func make_scenery(world: Node) -> void:
	for node in world.find_children("", "LoamPersistent") + world.find_children("Bubble"):
		node.free()


static func register_scenes() -> void:
	LoamSave.register_scene(load(PICKUP) as PackedScene, "pickup")


## Newest first.
static func list_saves() -> Array[Dictionary]:
	var saves := LoamSave.list_slots()
	if FileAccess.file_exists(folder.path_join("save.json")):
		saves.append({"name": EARLIER})
	return saves


## Returns whether it loaded that save, or else the newest.
static func load_game(slot := "") -> bool:
	register_scenes()
	LoamSave.set_migration(_migrate)
	slot = slot if slot else list_saves()[0].name
	var path := folder.path_join("save.json")
	return (LoamSave.load_game(path) if slot == EARLIER else LoamSave.load_slot(slot)) == OK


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
	tree.get_multiplayer().multiplayer_peer = OfflineMultiplayerPeer.new()
	tree.change_scene_to_file(TITLE)


## Version 0 kept copies of the bag's counts in flags.
static func _migrate(save: LoamSaveData) -> bool:
	save.flags.erase("has_bell")
	save.flags.erase("gristle")
	return true
