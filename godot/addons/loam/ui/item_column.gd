@tool
extends VBoxContainer
## One column of a [LoamInventoryPanel]: a heading, a total, and a list of entries.

## Emitted once for each entry that it makes.
signal entry_added(entry: _ENTRY)

const _ENTRY := preload("item_entry.gd")

@export var title := "":
	set(value):
		title = value
		_heading.text = value

var total := Label.new()
var scroll := ScrollContainer.new()

var _heading := Label.new()
var _list := VBoxContainer.new()


func _init() -> void:
	var top := HBoxContainer.new()
	_heading.theme_type_variation = &"Heading"
	_heading.size_flags_horizontal = SIZE_EXPAND_FILL
	_heading.text_overrun_behavior = TextServer.OVERRUN_TRIM_ELLIPSIS
	total.theme_type_variation = &"Note"
	total.auto_translate_mode = AUTO_TRANSLATE_MODE_DISABLED
	scroll.size_flags_vertical = SIZE_EXPAND_FILL
	scroll.follow_focus = true
	scroll.horizontal_scroll_mode = ScrollContainer.SCROLL_MODE_DISABLED
	_list.size_flags_horizontal = SIZE_EXPAND_FILL
	_list.mouse_filter = MOUSE_FILTER_IGNORE
	top.add_child(_heading)
	top.add_child(total)
	scroll.add_child(_list)
	add_child(top, false, INTERNAL_MODE_FRONT)
	add_child(scroll, false, INTERNAL_MODE_FRONT)


## Returns `count` entries and then the end, which shows only with `has_end`. Entries are hidden and used
## again, so that the focus stays where it is.
func fit(count: int, has_end: bool) -> Array[_ENTRY]:
	var entries: Array[_ENTRY] = []
	while _list.get_child_count() <= count:
		var entry := _ENTRY.new()
		_list.add_child(entry)
		entry_added.emit(entry)
	for entry: _ENTRY in _list.get_children():
		entry.visible = entry.get_index() < count + int(has_end)
		entry.item = &""
		entry.slot = &""
		entry.index = -1
		entry.count = 0
		entry.data = {}
		entries.append(entry)
	return entries.slice(0, count + 1)


func shown() -> Array:
	return _list.get_children().filter(func(entry: _ENTRY) -> bool: return entry.is_visible_in_tree())


func end() -> _ENTRY:
	return _list.get_children().filter(func(entry: _ENTRY) -> bool: return not entry.item).front()
