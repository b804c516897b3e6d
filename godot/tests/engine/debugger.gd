extends "../support/ai.gd"
## The debugger's tabs, with this test in the editor's place at the end of a real game's connection.

const EntityView := preload("res://addons/loam/editor/entity_view.gd")
const TreeView := preload("res://addons/loam/editor/tree_view.gd")


func cells(table, column):
	return table.get_root().get_children().map(func(it): return it.get_text(column).strip_edges())


func watch(scene, view, kind, is_done):
	var server = TCPServer.new()
	server.listen(0, "127.0.0.1")
	var options = ["--headless", "--quiet", "--max-fps", "60", "--quit-after", "3600"]
	options += ["--remote-debug", "tcp://127.0.0.1:%d" % server.get_local_port()]
	options += ["--path", ProjectSettings.globalize_path("res://"), scene]
	var game = OS.create_process(OS.get_executable_path(), options)
	afterwards(func(): OS.kill(game))
	var link = PacketPeerStream.new()
	link.input_buffer_max_size = 1 << 22
	var main_thread = []
	var ask = func(request): main_thread.map(func(it): link.put_var([kind, it, request]))
	view.report_wanted.connect(ask)
	var end = Time.get_ticks_msec() + 60000
	while not is_done.call() and Time.get_ticks_msec() < end:
		if server.is_connection_available():
			link.stream_peer = server.take_connection()
		while link.stream_peer and link.get_available_packet_count() > 0:
			var message = link.get_var()
			main_thread.assign([OS.get_main_thread_id()])
			if message[0] == kind:
				view.show_report(message[2])
		OS.delay_msec(10)
		await ticks()


func test_a_tab_shows_a_running_games_tree_and_blackboard():
	var view = add(TreeView.new())
	await watch(
		"scenes/guardpost.tscn", view, "loam:trees", func(): return "running" in cells(view.get_child(1), 1)
	)
	check("Guard" in view.get_child(0).get_item_text(0), "it lists no guard")
	check("running" in cells(view.get_child(1), 1), str(cells(view.get_child(1), 1)))
	check("Dawdle" in cells(view.get_child(1), 0), "it does not show the subtree")
	check("east_post" in cells(view.get_child(2), 0), str(cells(view.get_child(2), 0)))


func test_a_tab_lists_a_running_games_entities_and_shows_one():
	var view = add(EntityView.new())
	var middle = view.get_child(1)
	middle.get_child(0).text = "soldier -spoil"
	await watch("scenes/battle.tscn", view, "loam:entities", func(): return cells(view.get_child(2), 0))
	check_equal(view.get_child(0).get_item_text(0), "Battle/Entities")
	check_equal(middle.get_child(2).text, "4000 of 4000 entities match. The first 500 are listed.")
	check_equal(
		[cells(middle.get_child(1), 0).size(), cells(middle.get_child(1), 1)[0]], [500, "bound, soldier"]
	)
	check_equal(cells(view.get_child(2), 1)[cells(view.get_child(2), 0).find("bound.max_health")], "100.0")
