extends Node3D
## Two players and a door. The `LoamNetwork` shares the whole scene, so this script only makes the connection.

const _PORT := 7788

@onready var _network: LoamNetwork = $Network
@onready var _lobby: Control = $Lobby
@onready var _address: LineEdit = $Lobby/Address
@onready var _status: Label = $Lobby/Status


func _ready() -> void:
	_lobby.visible = not LoamNetwork.is_client()
	_network.player_joined.connect(_give_a_bag)
	_network.joined.connect(_lobby.hide)
	_network.host_left.connect(_show_lobby.bind("The host has left."))
	_network.rejected.connect(_show_lobby)
	multiplayer.connection_failed.connect(_show_lobby.bind("Nobody answered."))
	_give_a_bag(LoamNetwork.get_local_player())


## With this machine's own address in the box, only this machine can join.
func host() -> void:
	var peer := ENetMultiplayerPeer.new()
	peer.set_bind_ip("127.0.0.1" if _address.text == "127.0.0.1" else "*")
	if peer.create_server(_PORT) == OK:
		multiplayer.multiplayer_peer = peer
		_lobby.hide()
	else:
		_show_lobby("The port is taken. Join instead.")


func join() -> void:
	var peer := ENetMultiplayerPeer.new()
	if peer.create_client(_address.text.strip_edges(), _PORT) == OK:
		multiplayer.multiplayer_peer = peer
		_show_lobby("Joining…")
	else:
		_show_lobby("That is not an address.")


func _show_lobby(status: String) -> void:
	_status.text = status
	_lobby.show()


func _give_a_bag(player: Node) -> void:
	if not player.has_node(^"Inventory"):
		var bag := LoamInventory.new()
		bag.name = "Inventory"
		player.add_child(bag)
