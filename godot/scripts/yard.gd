extends Node3D
## Puts a level with enemies in it on a lawn.

const Stage := preload("stage.gd")
const Toys := preload("toys.gd")

@export var caption := ""

@onready var _stage: Stage = $Stage


func _ready() -> void:
	_stage.caption = caption
	Toys.add_lawn(self)


func _show_shot(target: Node3D, muzzle: NodePath) -> void:
	Toys.flash_beam(get_node(muzzle) as Node3D, target)
