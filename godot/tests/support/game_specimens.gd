extends "ai_specimens.gd"
## The part of `specimens.gd` that is about combat, items, dialogue, saves and online play.

static var game := {
	"LoamClient": {"max_speed": 4.0},
	"LoamDialogue": {"file": "res://tests/fixtures/ferry.json"},
	"LoamNetwork": {"max_players": 2},
	"LoamHealth": {"max_health": 40.0},
	"LoamHitbox3D": {"damage_taken_multiplier": 2.0},
	"LoamInventory": {"capacity": 2},
	"LoamPersistent": {"properties": PackedStringArray(["visible"]), "remember_destruction": false},
	"LoamProjectiles3D": {"collision_mask": 1},
	"LoamStatSheet": {"wearer": &"ann"},
	"LoamTeam": {"team": 3},
}


func works_loam_client(client, _props):
	var path = temporary_file(PackedByteArray())
	return client.export_world(path) == OK and '"max_speed":4.0' in FileAccess.get_file_as_string(path)


func works_loam_dialogue(dialogue, _props):
	dialogue.start("fare")
	var text = dialogue.get_text()
	dialogue.stop()
	return text == "Three coins."


func works_loam_health(health, _props):
	health.health = 40
	return LoamHealth.deal_damage(health.get_parent(), 15) and health.health == 25


func works_loam_hitbox_3d(hitbox, _props):
	var health = add(LoamHealth.new(), hitbox.get_parent())
	hitbox.take_damage(15)
	var left = health.health
	health.free()
	return left == 70


func works_loam_inventory(inventory, _props):
	return inventory.add_item("nail", 500) == 198 and inventory.remove_item("nail", 198)


func works_loam_persistent(persistent, _props):
	var path = temporary_file(PackedByteArray())
	LoamSave.save_game(path)
	persistent.get_parent().hide()
	return LoamSave.load_game(path) == OK and persistent.get_parent().visible


func works_loam_projectiles_3d(shots, props):
	var health = add(LoamHealth.new(), add(Props.ground(), props))
	shots.fire(Vector3.UP, Vector3.DOWN * 60, 5, 7)
	await ticks(4)
	return health.health == 93


func works_loam_stat_sheet(sheet, _props):
	sheet.stats = {"wit": 12}
	sheet.add_modifier("wit", 3, "tea")
	var bonus = sheet.get_bonus("wit")
	sheet.clear_effects()
	sheet.stats = {}
	return bonus == 5


func works_loam_team(team, _props):
	return LoamTeam.team_of(team.get_parent()) == 3


func works_loam_network(node, _props):
	await ticks(2)
	return node.get_child_count() == 1 and node.get_children() == Array(LoamNetwork.get_players())
