extends Node3D
## Jumps, a moving platform and coins. The player's `motion_profile` has the feel, with its double jump.

@onready var _player: LoamCharacter3D = $Player
@onready var _bag: LoamInventory = $Player/Inventory
@onready var _hint: Label = $Hint
@onready var _controls := _hint.text
@onready var _total := $Coins.get_child_count()


func _ready() -> void:
	var trip := create_tween().set_loops().set_process_mode(Tween.TWEEN_PROCESS_PHYSICS)
	for z: float in [-31.0, -22.0]:
		trip.tween_property($Ferry, "position:z", z, 3.0).set_trans(Tween.TRANS_SINE)


func _physics_process(_delta: float) -> void:
	if _player.position.y < -15.0:
		_player.teleport(Vector3.UP)
	_hint.text = (
		"%d of %d coins. You can jump again in the air.\n%s" % [_bag.get_count(&"coin"), _total, _controls]
	)
