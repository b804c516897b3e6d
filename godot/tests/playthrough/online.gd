extends "run.gd"
## The demo on its dedicated server, in real time. Ada and Bea sign in with a browser, each in a process of
## her own, and fight their way into the plant. The server is then killed and started again, and Ada
## finishes the quest.
##
##   godot --headless --path godot --max-fps 60 -s tests/playthrough/online.gd -- FOLDER

const Browser := preload("../support/browser.gd")
const Online := preload("res://scripts/online/online.gd")

var folder := ""
var issuer := ""
var port := 0
var server := {}
var processes := []
var client: LoamClient


func _initialize():
	var arguments = OS.get_cmdline_user_args()
	folder = arguments[0]
	Session.folder = folder.path_join(str(arguments.size()))
	DirAccess.make_dir_recursive_absolute(folder)
	if arguments.size() == 1:
		await lead()
	else:
		await help(arguments[1], int(arguments[2]))
	quit()


func _finalize():
	for process in processes.filter(func(it): return not it.get("is_over") and OS.is_process_running(it.pid)):
		OS.kill(process.pid)


func start(program, arguments):
	processes.append(OS.execute_with_pipe(program, arguments, false).merged({"text": ""}))
	return processes[-1]


func printed(process):
	for pipe in [process.stdio, process.stderr]:
		process.text += pipe.get_buffer(65536).get_string_from_utf8()
	return process.text


func read_from(process, pattern):
	var search = func(): return RegEx.create_from_string(pattern).search(printed(process))
	await until(search, 30, pattern)
	return search.call().get_string(1)


func serve():
	var arguments = ["--bind", "127.0.0.1:%d" % port, "--state", folder.path_join("state.db"), "--no-guests"]
	arguments += ["--world", ProjectSettings.globalize_path("res://data/world.json")]
	arguments += ["--jwks-url", issuer + "/jwks", "--jwt-issuer", issuer, "--jwt-audience", "game"]
	server = start(ProjectSettings.globalize_path("res://../target/debug/prime-cuts-server"), arguments)
	port = int(await read_from(server, r"ws://127.0.0.1:(\d+)/ws"))


func sign_in(name):
	Online.arguments = ["--server", "ws://127.0.0.1:%d" % port, "--sign-in", issuer, "game"]
	change_scene_to_file(ProjectSettings.get_setting("application/run/main_scene"))
	await frames(3)
	var request = HTTPRequest.new()
	current_scene.add_child(request)
	request.request(issuer + "/control?name=" + name)
	await request.request_completed
	await choose("Online")
	var profile = DirAccess.create_temp("browser")
	current_scene.get_node("Auth").open_browser = func(page):
		start("chromium", Browser.arguments(page, profile))
	client = current_scene.get_node("Client")
	await choose("Sign in")
	await until(func(): return name + " (you)" in "".join(Presses.texts(root)), 40, "game")
	await until(func(): return not OS.is_process_running(processes[-1].pid), 30, "end of the browser")
	processes[-1].is_over = true


func is_gate_open():
	return current_scene.get_node("Dungeon/Gate").is_open


## What the restart must keep.
func kept():
	var plant = current_scene.get_node("Dungeon")
	var are_there = ["Gristle1", "Gristle2", "Foreman"].map(plant.has_node)
	return [LoamDialogue.get_flag("quest"), is_gate_open(), are_there, player.inventory.get_stacks()]


func outlast_the_server():
	await until(func(): return client.get_player_id() == 0, 120, "end of the server")
	var before = [kept(), player.position]
	await until(func(): return client.get_players().size() == 2, 40, "return")
	await frames(150)
	await require(kept() == before[0], "it had\n%s\nand has\n%s" % [before[0], kept()])
	await require(player.position.distance_to(before[1]) < 0.1, "it is elsewhere")


func lead():
	var services = start(
		"node", [ProjectSettings.globalize_path("res://../target/sign-in/services.js"), "600"]
	)
	issuer = await read_from(services, r"listening at (\S+)/")
	await serve()
	await sign_in("Ada")
	var script = ["--path", ProjectSettings.globalize_path("res://"), "-s", "tests/playthrough/online.gd"]
	var bea = start(
		OS.get_executable_path(), ["--headless", "--max-fps", "60"] + script + ["--", folder, issuer, port]
	)
	process_frame.connect(printed.bind(bea))
	await until(func(): return client.get_players().size() == 2 and edda.routine.get_task(), 90, "Bea")
	await go_to(edda, 2.8)
	await answer(["1.  What is the trouble?", "1.  We will bring it back.", "Here is the key"])
	for point in ROAD + [in_plant(0, -2), in_plant(0, -6), in_plant(0, -14), in_plant(-3, -18)]:
		await go_to(point)
	await until(func(): return "Bea is in the plant" in printed(bea), 60, "help")
	await frames(240)
	await require(kept().slice(0, 3) == [1, true, [false, false, true]], "it has only %s" % [kept()])
	OS.kill(server.pid)
	server.is_over = true
	await require(not "WARN" in printed(server), printed(server))
	serve()
	await outlast_the_server()
	await fetch_the_bell()
	await walk_home()
	await answer(["1.  Here it is.", "1.  Ring the bell."])
	await see("The End")
	await until(func(): return not OS.is_process_running(bea.pid), 20, "end of Bea's game")
	bea.is_over = true
	print(printed(bea))
	await require("Bea has heard" in bea.text and not "WARN" in printed(server), printed(server))
	print("Ada has played to the end.")


func help(address, number):
	issuer = address
	port = number
	await sign_in("Bea")
	await until(func(): return LoamDialogue.get_flag("quest") == 1, 120, "quest")
	await require(player.inventory.get_count("plant_key") == 0, "Ada's key is in Bea's bag")
	await go_to(edda, 4.0)
	for point in ROAD + [in_plant(2, 0)]:
		await go_to(point)
	await until(is_gate_open, 60, "open gate")
	for point in [in_plant(0, -4), in_plant(0, -10), in_plant(3, -16)]:
		await go_to(point)
	print("Bea is in the plant.")
	await outlast_the_server()
	await until(func(): return "The End" in Presses.texts(root), 400, "ending")
	print("Bea has heard the bell.")
