extends MarginContainer
## The roster, and the address box that shows while there is no server.

const MAX_NAMES := 12

## The last that was tried.
static var address := "ws://127.0.0.1:7777/ws"

@export var client: LoamClient

@onready var _address: LineEdit = %Address
@onready var _count: Label = %Count
@onready var _lobby: Control = %Lobby
@onready var _names: Label = %Names
@onready var _roster: Control = %Roster
@onready var _status: Label = %Status


func _ready() -> void:
	_address.text_submitted.connect(join)
	client.joined.connect(_lobby.hide.unbind(1))
	client.rejected.connect(show_lobby)
	client.disconnected.connect(func(reason: String) -> void: show_lobby(reason + " Trying again…"))
	client.roster_changed.connect(_show_roster)


func join(url: String) -> void:
	address = url.strip_edges()
	_address.text = address
	if address.begins_with("ws") and client.connect_to_url(address) == OK:
		show_lobby("Joining…")
	else:
		show_lobby("An address begins with ws:// or wss://.")


func show_lobby(status: String) -> void:
	_status.text = status
	_address.text = _address.text if _address.text else address
	_lobby.show()
	_address.grab_focus()
	Input.mouse_mode = Input.MOUSE_MODE_VISIBLE


func _show_roster() -> void:
	var players := client.get_players()
	var own := client.get_player_id()
	var lines := PackedStringArray(["%s (you)" % players.get(own, "")])
	for id in players:
		if id != own and lines.size() < MAX_NAMES:
			lines.append(players[id])
	if players.size() > MAX_NAMES:
		lines.append("and %d more" % (players.size() - MAX_NAMES))
	_count.text = "%d online" % players.size()
	_names.text = "\n".join(lines)
	_roster.visible = not players.is_empty()
