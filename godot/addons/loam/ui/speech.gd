extends CanvasLayer
## The panel of a [LoamDialogueBubble3D]: one line and its numbered options.

signal chosen(index: int)

const _OPTIONS := preload("options.gd")
## In pixels: from the speaker's head to the panel, and from the panel to the screen's edge.
const TAIL := Vector2(30.0, 18.0)
const MARGIN := 12.0

var _shown: Array = []

@onready var _tail: Polygon2D = $Tail
@onready var _panel: PanelContainer = $Panel
@onready var _speaker: Label = $Panel/Rows/Speaker
@onready var _text: Label = $Panel/Rows/Text
@onready var _options: _OPTIONS = $Panel/Rows/Options


func _ready() -> void:
	_options.chosen.connect(chosen.emit)


## Call it on every frame.
func show_line(dialogue: LoamDialogue, is_in_reach: bool, theme: Theme) -> void:
	var options := dialogue.get_options()
	var line := [dialogue.get_line_id(), dialogue.get_speaker(), dialogue.get_text(), options]
	if line != _shown:
		_shown = line
		_speaker.text = dialogue.get_speaker()
		_speaker.visible = not _speaker.text.is_empty()
		_text.text = dialogue.get_text()
		_options.list(options, _text.custom_minimum_size.x)
	if theme and theme != _panel.theme:
		_panel.theme = theme
	_options.refresh(is_in_reach, _panel)


## Places the panel beside a circle on the screen, and keeps all of it on the screen.
func point_at(centre: Vector2, radius: float) -> void:
	_panel.reset_size()
	var screen := get_viewport().get_visible_rect()
	var room := screen.grow(-MARGIN)
	var size := _panel.size
	var is_right := centre.x + radius + TAIL.x + size.x <= room.end.x
	var point := centre + Vector2(radius if is_right else -radius, 0.0)
	var corner := point + Vector2(TAIL.x if is_right else -TAIL.x - size.x, -size.y / 2.0)
	_panel.position = corner.min(room.end - size).max(room.position).round()
	var root := Vector2(
		_panel.position.x + (0.0 if is_right else size.x),
		clampf(point.y, _panel.position.y + TAIL.y * 1.5, _panel.position.y + size.y - TAIL.y * 1.5)
	)
	var half := Vector2(0.0, TAIL.y / 2.0)
	var style := _panel.get_theme_stylebox(&"panel") as StyleBoxFlat
	_tail.visible = style and screen.has_point(point) and (root.x > point.x) == is_right
	if _tail.visible:
		_tail.color = style.bg_color
		_tail.polygon = [root - half, root + half, root.lerp(point, 0.8)]
