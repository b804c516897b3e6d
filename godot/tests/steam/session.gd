extends "../support/case.gd"
## LoamSteam for one player, with the stand-in in the project's folder.

const Props := preload("../support/props.gd")
const NOTHING := '["", false, 0.0, 0]'

var folder = OS.get_environment("STAND_IN_FOLDER")


## Those that the stand-in has noted since this was last called.
func calls():
	await ticks(2)
	var lines = Array(FileAccess.get_file_as_string(folder.path_join("calls")).split("\n", false))
	DirAccess.remove_absolute(folder.path_join("calls"))
	return lines


func overlay(word):
	FileAccess.open(folder.path_join(word), FileAccess.WRITE).close()
	await ticks(2)


## Runs a game in another process, which must end well, and gives what it printed.
func play(environment, arguments = []):
	for name in environment:
		afterwards(
			(
				OS.set_environment.bind(name, OS.get_environment(name))
				if OS.has_environment(name)
				else OS.unset_environment.bind(name)
			)
		)
		if environment[name]:
			OS.set_environment(name, environment[name])
		else:
			OS.unset_environment(name)
	var run = Props.run_godot(["-s", "tests/programs/steam_game.gd"] + arguments)
	clean_up()
	check(run.code == 0 and not ("ERROR" in run.output or "WARNING" in run.output), run.output)
	return run.output


func test_achievements_are_stored_at_once_and_stats_later():
	check_equal(
		[LoamSteam.is_available(), LoamSteam.get_player_name(), LoamSteam.get_player_name(7)],
		[true, "Åse", "A friend"]
	)
	await calls()
	range(2).map(func(_it): LoamSteam.unlock_achievement("WIN"))
	check_equal([LoamSteam.has_achievement("WIN"), await calls()], [true, ["stored 1 0"]])
	LoamSteam.unlock_achievement("WIN")
	LoamSteam.set_stat("kills", 1.6)
	LoamSteam.add_stat("kills")
	LoamSteam.add_stat("metres", 0.25)
	check_equal([LoamSteam.get_stat("kills"), LoamSteam.get_stat("metres"), await calls()], [3.0, 0.25, []])
	LoamSteam.clear_achievement("WIN")
	LoamSteam.set_rich_presence("status", "In the café")
	LoamSteam.clear_rich_presence()
	check_equal(await calls(), ["status=In the café", "no presence", "stored 0 3"])
	check_logs("the achievement 'WON'", LoamSteam.unlock_achievement.bind("WON"))
	check_logs("the stat 'kills'", LoamSteam.set_stat.bind("kills", NAN))
	check_logs("rich presence 'status'", LoamSteam.set_rich_presence.bind("status", "x".repeat(300)))
	check_logs("needs a lobby", LoamSteam.invite)


func test_the_overlay_pauses_the_game_and_ends_only_its_own_pause():
	var heard = []
	listen(LoamSteam.overlay_toggled, func(is_open): heard.append([is_open, tree.paused]))
	for was_paused in [false, true]:
		tree.paused = was_paused
		await overlay("open")
		await overlay("close")
	tree.paused = false
	LoamSteam.pause_on_overlay = false
	await overlay("open")
	LoamSteam.pause_on_overlay = true
	check_equal(heard, [[true, true], [false, false], [true, true], [false, true], [true, false]])


func test_only_the_last_request_for_a_lobby_counts():
	var heard = []
	listen(LoamSteam.lobby_joined, func(peer): heard.append(peer.get_unique_id()))
	listen(LoamSteam.lobby_failed, heard.append)
	LoamSteam.host_lobby(3)
	LoamSteam.host_lobby(4)
	await ticks(4)
	var lobby = LoamSteam.get_lobby()
	LoamSteam.join_lobby(12345)
	await ticks(4)
	check_equal([heard, lobby & 255, LoamSteam.get_lobby()], [[1, "That game has ended."], 4, 0])
	for name in DirAccess.get_directories_at(folder):
		check_equal(DirAccess.get_files_at(folder.path_join(name)).size(), 0, "the members of " + name)


func test_a_game_starts_by_invitation_and_stores_its_stats_as_it_ends():
	await calls()
	var printed = play({}, ["+connect_lobby", "109775241021923328"])
	check("invited to 109775241021923328" in printed and '["Åse", true, 3.0, 1]' in printed, printed)
	check_equal(
		await calls(),
		[
			"init 480",
			"status=Playing",
			"stored 1 0",
			"invite dialog",
			"stored 1 3",
			"stopped listening",
			"shutdown"
		]
	)


func test_without_a_client_every_call_does_nothing():
	var printed = play({"STAND_IN_FOLDER": ""})
	check("available: false. Steam did not start: No client" in printed and NOTHING in printed, printed)


## Its home is empty, so it can find no client.
func test_steams_real_library_has_every_function():
	var home = DirAccess.create_temp("home")
	var printed = play({"LD_PRELOAD": OS.get_environment("STEAM_LIBRARY"), "HOME": home.get_current_dir()})
	check(
		(
			"available: false. Steam did not start" in printed
			and "No client is" not in printed
			and NOTHING in printed
		),
		printed
	)


func test_it_shares_a_session_that_another_addon_has_started():
	LoamSteam.is_available()
	await calls()
	var elsewhere = DirAccess.create_temp("steam")
	var library = elsewhere.get_current_dir().path_join("libsteam_api.so")
	DirAccess.copy_absolute("res://libsteam_api.so", library)
	FileAccess.open(folder.path_join("close"), FileAccess.WRITE).close()
	var printed = play({"LD_PRELOAD": library, "STAND_IN_SHARED": "1"})
	var noted = await calls()
	check("available: true" in printed and "the other addon heard" in noted, printed + str(noted))
	check(not noted.any(func(it): return it.begins_with("init") or it == "shutdown"), str(noted))


func test_letting_go_of_the_peer_leaves_the_lobby():
	LoamSteam.host_lobby()
	tree.root.multiplayer.multiplayer_peer = await LoamSteam.lobby_joined
	await ticks(3)
	check(LoamSteam.get_lobby() != 0, "it has no lobby")
	tree.root.multiplayer.multiplayer_peer = OfflineMultiplayerPeer.new()
	await ticks(3)
	check_equal([LoamSteam.get_lobby(), "stopped listening" in await calls()], [0, false])
