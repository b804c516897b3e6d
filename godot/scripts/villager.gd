extends LoamCharacter3D
## Shows what a villager's routine has them do. Each instance brings its own `Routine` child.

const Figure := preload("figure.gd")
const PASTIMES: Array[String] = ["", "asleep", "chatting", "on watch", "selling bread"]

@export var colour := Color.WHITE

## How many of each item they have made.
var basket: Dictionary[String, int] = {}

@onready var routine: LoamRoutine = $Routine
@onready var _figure: Figure = $Figure
@onready var _label: Label3D = $Label


func _ready() -> void:
	_figure.colour = colour
	routine.task_changed.connect(_show_task.unbind(1))
	routine.talk_ended.connect(_show_task)
	routine.yielded.connect(_keep)
	_show_task()


func greet(speaker: Node3D) -> void:
	routine.begin_talk(speaker)
	_figure.is_busy = false
	_label.text = "Good day! I am %s." % name


func _keep(item: String) -> void:
	basket[item] = basket.get(item, 0) + 1
	_show_task()


func _show_task() -> void:
	if routine.is_talking():
		return
	var task := routine.get_task()
	_figure.is_busy = task not in PASTIMES
	_label.text = "%s\n%s" % [name, task] if task else String(name)
	for item in basket:
		_label.text += "\n%s × %d" % [item, basket[item]]
