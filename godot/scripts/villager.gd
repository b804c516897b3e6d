extends LoamCharacter3D
## Shows what a villager's routine has them do, and holds them while they talk. Each instance brings its own
## `Routine` child.

const Figure := preload("figure.gd")
const PASTIMES: Array[String] = ["", "asleep", "chatting", "on watch", "selling bread"]

@export var colour := Color.WHITE

@onready var routine: LoamRoutine = $Routine
@onready var dialogue: LoamDialogue = $Dialogue
@onready var _figure: Figure = $Figure
@onready var _label: Label3D = $Label


func _ready() -> void:
	_figure.colour = colour
	dialogue.file = "res://data/dialogue/%s.ink" % name.to_lower()
	dialogue.started.connect(_attend)
	dialogue.ended.connect(routine.end_talk)
	routine.task_changed.connect(_show_task.unbind(1))
	routine.talk_ended.connect(_show_task)
	_show_task()


func _attend() -> void:
	# A load resumes a conversation before the level's network has made the player.
	if not get_tree().has_group(&"player"):
		await get_tree().process_frame
		if not dialogue.is_under_way():
			return
	var talker := dialogue.get_talker()
	routine.begin_talk(talker if talker else get_tree().get_first_node_in_group(&"player") as Node3D)
	_show_task()


func _show_task() -> void:
	var task := "" if routine.is_talking() else routine.get_task()
	_figure.is_busy = task not in PASTIMES
	_label.text = "%s\n%s" % [name, task] if task else String(name)
