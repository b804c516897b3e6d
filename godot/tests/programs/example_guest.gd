extends SceneTree
## Joins the co-op example on this machine, and walks at its coin.


func _initialize():
	change_scene_to_file("res://addons/loam/examples/coop/coop.tscn")
	await scene_changed
	current_scene.get_node("Lobby/Join").pressed.emit()
	for frame in 3600:
		await physics_frame
		var player = LoamNetwork.get_local_player()
		if player and LoamNetwork.get_players().size() == 2:
			var way = Vector3(0, 0, -11 if absf(player.position.x) > 0.3 else -15) - player.position
			player.head.rotation.y = atan2(-way.x, -way.z)
			Input.action_press(&"loam_move_forward")
	quit()
