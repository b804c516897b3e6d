extends Node3D
## The game: it tells the screens and the sounds what happens in the world.

const Attacks := preload("attacks.gd")
const Hud := preload("../ui/hud.gd")
const Menus := preload("../ui/menus.gd")
const Monster := preload("monster.gd")
const Party := preload("party.gd")
const Plant := preload("../plant.gd")
const Quest := preload("quest.gd")
const Session := preload("session.gd")
const Sounds := preload("sounds.gd")
const SPARKS := preload("../../scenes/game/sparks.tscn")

@onready var _terrain: LoamTerrain3D = $Terrain
@onready var _plant: Plant = $Dungeon
@onready var _party := LoamNetwork.get_local_player() as Party
@onready var _attacks: Attacks = $Attacks
@onready var _quest: Quest = $Quest
@onready var _hud: Hud = $Hud
@onready var _menus: Menus = $Menus
@onready var _sounds: Sounds = $Sounds


func _enter_tree() -> void:
	Session.register_scenes()
	if not Session.is_resuming:
		Session.start_morning()
	Session.is_resuming = false
	var start: Node3D = $Network
	start.position.y = ($Terrain as LoamTerrain3D).height_at(start.position.x, start.position.z)
	get_tree().node_added.connect(_adopt)


func _exit_tree() -> void:
	get_tree().node_added.disconnect(_adopt)


func _ready() -> void:
	_attacks.acted.connect(_sounds.play)
	_attacks.landed.connect(_splash)
	_party.hurt.connect(_sounds.play.bind(&"hurt"))
	_party.wiped_out.connect(_note_defeat)
	_menus.loaded.connect($Autosave.set.bind(&"enabled", true))
	_menus.told.connect(_hud.tell)
	_menus.loaded.connect(_load_land)
	_load_land()
	_menus.close()
	_hud.tell(LoamSave.get_warning_message())


func _physics_process(_delta: float) -> void:
	_sounds.is_indoors = _plant.holds(_party.global_position)


func _load_land() -> void:
	_party.place_camera()
	_terrain.finish_loading()


# Pickups come at any time, and a load may bring back the dead.
func _adopt(node: Node) -> void:
	if node is Monster:
		var monster := node as Monster
		monster.shot.connect(_sound_of.bind(&"spit", monster))
		monster.slain.connect(_sound_of.bind(&"death", monster))
	elif node is LoamPickup3D:
		(node as LoamPickup3D).collected.connect(_note_pickup.bind(node))
	elif node is LoamDialogue:
		(node as LoamDialogue).event.connect(_act_on.bind(node))
	elif node is LoamDoor3D:
		(node as LoamDoor3D).opened.connect(_sound_of.bind(&"door", node))
	elif node is LoamProjectiles3D:
		(node as LoamProjectiles3D).hit.connect(_note_hit.unbind(3))


func _act_on(event: String, dialogue: LoamDialogue) -> void:
	if event != "ending" and dialogue.get_talker() not in [_party, null]:
		return
	match event:
		"surgery":
			_menus.show_party(true)
		"shop", "chest":
			_menus.show_trade(
				dialogue.get_node(^"../Stock") as LoamInventory, &"coin" if event == "shop" else &""
			)
		"ending":
			_menus.show_ending()
			_sounds.play(&"bell")


func _sound_of(sound: StringName, source: Node3D) -> void:
	if is_node_ready():
		_sounds.play_at(sound, source.global_position)


## Among friends, the fallen wait to rise again.
func _note_defeat() -> void:
	if LoamNetwork.get_players().size() == 1 and not LoamNetwork.is_client():
		_menus.show_defeat()
		$Autosave.set(&"enabled", false)


func _lose_host(reason := "The host has left.") -> void:
	Session.news = reason
	Session.go_to_title(get_tree())


func _note_pickup(collector: Node3D, pickup: LoamPickup3D) -> void:
	if collector != _party:
		return
	_sounds.play(&"pickup")
	var title := _party.inventory.get_catalog_item(pickup.item).get_title()
	_hud.tell("Picked up: " + title if pickup.item else "Mended.")


func _note_hit(target: Node, point: Vector3) -> void:
	if target != _party:
		_splash(point)


func _splash(point: Vector3) -> void:
	var sparks: CPUParticles3D = SPARKS.instantiate()
	sparks.position = point
	sparks.finished.connect(sparks.queue_free)
	add_child(sparks)
	sparks.emitting = true
	_sounds.play_at(&"splat", point)


func _meet_gate(body: Node3D) -> void:
	var news := _quest.try_gate(body as Party) if body is Party else ""
	if body == _party:
		_hud.tell(news)
