extends SceneTree
## A short game that uses all of LoamSteam, whether or not that is available, and prints what it gets.


func _initialize():
	await process_frame
	LoamSteam.invitation_accepted.connect(func(lobby): print("invited to ", lobby))
	print("available: %s. %s" % [LoamSteam.is_available(), LoamSteam.get_error_message()])
	LoamSteam.unlock_achievement("WIN")
	LoamSteam.set_rich_presence("status", "Playing")
	LoamSteam.host_lobby()
	for frame in 5:
		await process_frame
	LoamSteam.invite()
	LoamSteam.add_stat("kills", 3)
	var found = [LoamSteam.get_player_name(), LoamSteam.has_achievement("WIN"), LoamSteam.get_stat("kills")]
	print(found + [LoamSteam.get_lobby_members().size()])
	quit()
