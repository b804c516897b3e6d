extends SceneTree
## A second game: it joins the server that it is given, walks for three seconds once it has company, and says
## where it stands and what the time is. It ends by itself.

const Props := preload("../support/props.gd")


func _initialize():
	create_timer(60).timeout.connect(quit)
	var terrain = Props.terrain()
	var client = LoamClient.new()
	client.character = Props.character()
	for node in [terrain, client.character, client]:
		root.add_child(node)
	var worst = [0.0]
	client.corrected.connect(func(distance): worst[0] = maxf(worst[0], distance))
	client.connect_to_url(OS.get_cmdline_user_args()[0])
	while client.get_players().size() < 2:
		await client.roster_changed
	client.character.desired_velocity = Vector3(4, 0, 0)
	await create_timer(3).timeout
	client.character.desired_velocity = Vector3.ZERO
	await create_timer(1.5).timeout
	var feet = client.character.position
	var facts = {
		"id": client.get_player_id(),
		"feet": [feet.x, feet.y, feet.z],
		"ground": terrain.height_at(feet.x, feet.z),
		"worst": worst[0],
		"clock": GameClock.total_seconds - 30 * Time.get_unix_time_from_system()
	}
	printerr("facts ", JSON.stringify(facts, "", true, true))
