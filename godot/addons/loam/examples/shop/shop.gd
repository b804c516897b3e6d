extends Node3D
## A conversation in ink that opens a shop. The words are in `merchant.ink`.

@onready var _dialogue: LoamDialogue = $Merchant/Dialogue
@onready var _stock: LoamInventory = $Merchant/Stock
@onready var _bag: LoamInventory = $Player/Inventory
@onready var _screen: Control = $Screen
@onready var _panel: LoamInventoryPanel = $Screen/Rows/Panel
@onready var _done: Button = $Screen/Rows/Done


func _ready() -> void:
	_bag.add_item(&"coin", 20)
	for item: StringName in [&"coin", &"apple", &"rope", &"helmet"]:
		_stock.add_item(item, 50 if item == &"coin" else 3)
	_dialogue.bind_function("coins", _bag.get_count.bind(&"coin"))
	_dialogue.event.connect(_act_on)
	_done.pressed.connect(_show_shop.bind(false))


func _act_on(event: String) -> void:
	if event == "gift":
		_bag.add_item(&"apple")
	elif event == "trade":
		_show_shop(true)


func _show_shop(is_open: bool) -> void:
	_screen.visible = is_open
	get_tree().paused = is_open
	Input.mouse_mode = Input.MOUSE_MODE_VISIBLE if is_open else Input.MOUSE_MODE_CAPTURED
	if is_open:
		_panel.focus_first()
