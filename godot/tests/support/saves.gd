extends "ai.gd"
## What the tests of saves put on their stage.

const THING := """extends %s
var value
var other
var numbers: Array[int] = []
"""
const CRATE := "res://tests/fixtures/crate.tscn"
const ZONE := "res://tests/fixtures/zone.tscn"

var path


func keep(node, id = "", properties = []):
	node.add_child(made(LoamPersistent.new(), {"name": "Persistent", "id": id, "properties": properties}))
	return node


func thing(id = "thing", properties = ["value"], type = "Node3D"):
	return keep(Props.script(THING % type).new(), id, properties)


func save():
	path = temporary_file(PackedByteArray())
	check_equal(LoamSave.save_game(path), OK, "saving")
	return path


func restore(from = path):
	check_equal(LoamSave.load_game(from), OK, "loading")


func open_zone():
	LoamSave.register_scene(load(CRATE), "crate")
	return add(load(ZONE).instantiate())


func spawn(parent, label):
	return add(made(load(CRATE).instantiate(), {"label": label}), parent)


## Of those that stay.
func labels(parent):
	var crates = parent.get_children().filter(
		func(it): return "label" in it and not it.is_queued_for_deletion()
	)
	return crates.map(func(crate): return crate.label)


## A copy of the last save with some text replaced, and a checksum to match.
func forged(old, new):
	var text = FileAccess.get_file_as_string(path)
	var game = text.substr(text.find('"game":') + 7).trim_suffix("}")
	check(old in game, "the save lacks " + old)
	game = game.replace(old, new)
	var zipped = game.to_utf8_buffer().compress(FileAccess.COMPRESSION_GZIP)
	var crc = zipped.decode_u32(zipped.size() - 8)
	return temporary_file(('{"format":2,"crc32":%d,"game":%s}' % [crc, game]).to_utf8_buffer())
