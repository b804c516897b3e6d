extends CharacterBody3D
## The little ship in the player's hand. It shoots along its nose while the trigger is pulled.

signal fired

## By the id of the item that gives it: seconds between shots, damage, and the angles that they leave at.
const WEAPONS: Dictionary[StringName, Array] = {
	&"blaster": [0.3, 10.0, [0.0]],
	&"spread": [0.45, 10.0, [-0.12, -0.06, 0.0, 0.06, 0.12]],
	&"rapid": [0.08, 6.0, [0.0]],
}
const SHOT_SPEED := 26.0
const SHOT_RANGE := 45.0

@export var rig: LoamXRRig3D
@export var shots: LoamProjectiles3D

var weapon := &"blaster":
	set(value):
		weapon = value
		_show_status()

var _reload := LoamCooldown.new()

@onready var health: LoamHealth = $Health
@onready var _inventory: LoamInventory = $Inventory
@onready var _muzzle: Node3D = $Muzzle
@onready var _status: Label3D = $Status


func _ready() -> void:
	_show_status()


func _physics_process(_delta: float) -> void:
	var hand := rig.get_holding_hand()
	if not hand.is_button_pressed(&"trigger_click") or not _reload.is_ready() or health.is_dead():
		return
	var seconds: float = WEAPONS[weapon][0]
	var damage: float = WEAPONS[weapon][1]
	for angle: float in WEAPONS[weapon][2]:
		var way := -global_basis.z.rotated(global_basis.y.normalized(), angle)
		shots.fire(_muzzle.global_position, way * SHOT_SPEED, SHOT_RANGE, damage, rig)
	_reload.start(LoamClock.real_seconds(seconds))
	hand.trigger_haptic_pulse("haptic", 0.0, 0.3, 0.04, 0.0)
	fired.emit()


func _take_weapon() -> void:
	for id in WEAPONS:
		if _inventory.remove_item(id):
			weapon = id


func _shudder(_amount: float, _source: Object) -> void:
	rig.get_holding_hand().trigger_haptic_pulse("haptic", 0.0, 1.0, 0.15, 0.0)


func _show_status() -> void:
	_status.text = "%d · %s" % [ceili(health.health), weapon.capitalize()]
	_status.modulate = Color.TOMATO.lerp(Color.WHITE, health.health / health.max_health)
