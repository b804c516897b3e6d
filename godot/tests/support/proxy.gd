extends Node
## Passes TCP between clients and a server on the loopback address, late, and perhaps under TLS.

## Each way, in seconds.
var delay := 0.0
## Holds everything back while it is on.
var is_stalled := false
var tls: TLSOptions
var server_port := 0

var _listener := TCPServer.new()
## For each connection: the client's socket and stream, the server's, and what is on its way to each.
var _pairs := []


func _init():
	process_mode = PROCESS_MODE_ALWAYS
	_listener.listen(0, "127.0.0.1")


func get_port():
	return _listener.get_local_port()


func cut():
	_pairs.clear()


func _process(_delta):
	while _listener.is_connection_available():
		var near = _listener.take_connection()
		var far = StreamPeerTCP.new()
		far.connect_to_host("127.0.0.1", server_port)
		near.set_no_delay(true)
		var stream = StreamPeerTLS.new() if tls else near
		if tls:
			stream.accept_stream(near, tls)
		_pairs.append({"near": near, "stream": stream, "far": far, "up": [], "down": []})
	_pairs = _pairs.filter(_relay)


func _relay(pair):
	pair.near.poll()
	pair.far.poll()
	if pair.near.get_status() != StreamPeerTCP.STATUS_CONNECTED:
		return false
	if pair.far.get_status() == StreamPeerTCP.STATUS_CONNECTED:
		pair.far.set_no_delay(true)
	if tls:
		pair.stream.poll()
	_carry(pair.stream, pair.up, pair.far)
	_carry(pair.far, pair.down, pair.stream)
	return (
		pair.far.get_status() in [StreamPeerTCP.STATUS_CONNECTING, StreamPeerTCP.STATUS_CONNECTED]
		or pair.down
	)


## TCP and TLS have the same number for being connected.
func _carry(from, queue, to):
	var now = Time.get_ticks_usec() / 1e6
	while from.get_status() == StreamPeerTCP.STATUS_CONNECTED and from.get_available_bytes() > 0:
		queue.append([now + delay, from.get_data(from.get_available_bytes())[1]])
	while (
		queue and queue[0][0] <= now and not is_stalled and to.get_status() == StreamPeerTCP.STATUS_CONNECTED
	):
		to.put_data(queue.pop_front()[1])
