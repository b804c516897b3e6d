extends Control
## Gives Godot a peer that hosts or joins. The game's `LoamNetwork` does the rest.

signal left
signal told(news: String)

## Where a host listens. Tests keep to the loopback address.
static var bind_address := "*"
static var port := 7788

@onready var _address: LineEdit = %Address
@onready var _status: Label = %Status


func _ready() -> void:
	multiplayer.connection_failed.connect(_fail)


func _host() -> void:
	var peer := ENetMultiplayerPeer.new()
	multiplayer.multiplayer_peer = OfflineMultiplayerPeer.new()
	peer.set_bind_ip(bind_address)
	if peer.create_server(port) != OK:
		_status.text = "Port %d is in use." % port
		return
	multiplayer.multiplayer_peer = peer
	told.emit("Hosting on port %d. Start or continue a game, and friends can join it." % port)
	left.emit()


func _join() -> void:
	var peer := ENetMultiplayerPeer.new()
	var address := _address.text.strip_edges()
	if peer.create_client(address, port) != OK:
		_fail()
		return
	multiplayer.multiplayer_peer = peer
	_status.text = "Waiting for a game at %s…" % address


func _fail() -> void:
	_status.text = "Nobody is hosting at that address."
	multiplayer.set_deferred(&"multiplayer_peer", OfflineMultiplayerPeer.new())


func _leave() -> void:
	if not multiplayer.is_server():
		multiplayer.multiplayer_peer = OfflineMultiplayerPeer.new()
	_status.text = ""
	left.emit()
