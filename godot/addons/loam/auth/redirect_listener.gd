extends RefCounted
## Takes the browser's redirect on a free port of 127.0.0.1, as RFC 8252 describes.

## A browser sends the cookies of every other program on this address too.
const _MAX_BYTES := 64 << 10
## A browser opens spare connections. Past this many, the oldest is closed.
const _MAX_CONNECTIONS := 16
const _HEAD := (
	"HTTP/1.1 %s\r\nContent-Type: text/html; charset=utf-8\r\nCache-Control: no-store\r\n"
	+ "Referrer-Policy: no-referrer\r\nConnection: close\r\nContent-Length: %d\r\n\r\n"
)
const _PAGE := (
	'<!doctype html><meta name="color-scheme" content="light dark"><title>Sign in</title>'
	+ '<p style="font: 1.4em system-ui; margin-top: 40vh; text-align: center">%s'
)

var _server := TCPServer.new()
var _received: Dictionary[StreamPeerTCP, PackedByteArray] = {}


## Returns the address to redirect to, which is `wanted` if that is set. It is empty if the port is taken.
func open(wanted: String) -> String:
	if wanted and not wanted.begins_with("http://127.0.0.1:"):
		return wanted
	if _server.listen(wanted.get_slice(":", 2).get_slice("/", 0).to_int(), "127.0.0.1") != OK:
		return ""
	return wanted if wanted else "http://127.0.0.1:%d/callback" % _server.get_local_port()


func close() -> void:
	_server.stop()
	_received.clear()


## Gives each address that is asked for to `accepts`, and closes after the first that it takes.
func poll(accepts: Callable) -> void:
	if _server.is_connection_available():
		if _received.size() == _MAX_CONNECTIONS:
			_received.erase(_received.keys()[0])
		_received[_server.take_connection()] = PackedByteArray()
	for peer: StreamPeerTCP in _received.keys():
		var target := _read(peer)
		if target and accepts.call(target):
			_reply(peer, "200 OK", tr("You can close this page and return to the game."))
			close()
			return
		if target:
			_reply(peer, "400 Bad Request", tr("The game is not waiting for this page."))


## The target of its request, once all of that has come.
func _read(peer: StreamPeerTCP) -> String:
	peer.poll()
	if peer.get_status() != StreamPeerTCP.STATUS_CONNECTED or _received[peer].size() >= _MAX_BYTES:
		_received.erase(peer)
		return ""
	if peer.get_available_bytes() <= 0:
		return ""
	var bytes: PackedByteArray = peer.get_partial_data(mini(peer.get_available_bytes(), _MAX_BYTES))[1]
	_received[peer] += bytes
	var text := _received[peer].get_string_from_ascii()
	return text.get_slice(" ", 1) if text.begins_with("GET ") and "\r\n\r\n" in text else ""


func _reply(peer: StreamPeerTCP, status: String, words: String) -> void:
	var page := (_PAGE % words.xml_escape()).to_utf8_buffer()
	peer.put_data((_HEAD % [status, page.size()]).to_utf8_buffer() + page)
	_received.erase(peer)
