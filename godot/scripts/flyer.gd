extends LoamCharacter3D
## Shows a flyer's state and its shots. The brain does the rest.

const Toys := preload("toys.gd")
## By state.
const WORDS: Array[String] = ["idle", "chasing", "searching", "attacking", "evading", "returning"]
const COLOURS: Array[Color] = [
	Color.PALE_GREEN, Color.ORANGE, Color.YELLOW, Color.TOMATO, Color.WHITE, Color.LIGHT_SKY_BLUE
]

@onready var _eye: MeshInstance3D = $Brain/Eye
@onready var _label: Label3D = $Label


func _ready() -> void:
	_show_state(LoamBrain3D.STATE_IDLE, LoamBrain3D.STATE_IDLE)


func _show_state(state: int, _previous: int) -> void:
	(_eye.material_override as StandardMaterial3D).albedo_color = COLOURS[state]
	_label.modulate = COLOURS[state]
	_label.text = WORDS[state]


func _show_shot(_action: int, target: Node3D) -> void:
	Toys.flash_beam(_eye, target)
