extends "../support/saves.gd"
## `LoamDialogue` with ink stories, and `LoamDialogueBox`.

const Presses := preload("../support/presses.gd")
const INN := "res://tests/fixtures/inn.ink"

var dialogue
var paid = []


func innkeeper(file = INN):
	dialogue = add(made(LoamDialogue.new(), {"file": file}), add(keep(Node3D.new(), "innkeeper")))
	dialogue.bind_function("price", func(): return 4)
	dialogue.bind_function("pay", paid.append)


func story(text):
	return temporary_file(text.to_utf8_buffer(), "ink")


func line():
	return [dialogue.get_speaker(), dialogue.get_text(), Array(dialogue.get_options())]


func test_a_story_has_the_same_methods_and_signals_with_includes_tags_variables_and_functions():
	innkeeper()
	var heard = []
	for name in ["started", "line_changed", "ended"]:
		dialogue.connect(name, heard.append.bind(name))
	dialogue.event.connect(heard.append)
	dialogue.set_variable("guest", "[b]Zoë")
	check_equal(line(), ["Mab", "Welcome, [b]Zoë.", ["A room?", "Nothing."]])
	dialogue.choose(0)
	check_equal(line() + [paid], ["Mab", "That is 4 coins.", ["Pay.", "Too dear."], []])
	dialogue.choose(0)
	check_equal(line() + [paid], ["Porter", "This way.", ["Goodbye"], [4]])
	check_equal([dialogue.get_portrait(), dialogue.get_tags()[0]], ["porter_tired", "speaker: Porter"])
	dialogue.choose(0)
	check_equal(heard, ["started", "line_changed", "room_taken", "line_changed", "ended"])
	check_equal([dialogue.get_variable("nights"), LoamDialogue.get_flag("nights")], [1, 1])


func test_a_save_in_mid_conversation_resumes_there_in_a_new_node_and_pays_once():
	innkeeper()
	dialogue.set_variable("guest", "Ann")
	dialogue.choose(0)
	var before = line()
	save()
	dialogue.get_parent().free()
	innkeeper()
	restore()
	check_equal([dialogue.is_under_way(), line(), dialogue.get_variable("guest")], [true, before, "Ann"])
	dialogue.choose(0)
	save()
	restore()
	check_equal([dialogue.get_text(), paid], ["This way.", [4]])


func test_a_save_from_a_json_dialogue_resumes_at_the_knot_named_as_its_line():
	var json = {"format": 1, "lines": [{"id": "room", "text": "A room?"}]}
	innkeeper(temporary_file(JSON.stringify(json).to_utf8_buffer()))
	dialogue.start()
	save()
	dialogue.file = INN
	restore()
	check_equal([dialogue.is_under_way(), dialogue.get_text()], [true, "That is 4 coins."])


func test_compiled_ink_is_read_too():
	var root = '[["^Hello.","\\n","end",null],"done",null]'
	innkeeper(temporary_file(('\ufeff{"inkVersion":21,"root":%s,"listDefs":{}}' % root).to_utf8_buffer()))
	check_equal(line(), ["", "Hello.", ["Goodbye"]])


func test_errors_name_the_file_and_the_line_and_leave_the_last_story():
	innkeeper()
	var broken = story("Hello.\n\n-> nowhere\n")
	check_equal(check_logs(broken + ":3", dialogue.load_file.bind(broken)), ERR_PARSE_ERROR)
	check_equal(dialogue.get_speaker(), "Mab")
	dialogue.load_file(story("Hello.\n+ [Spin] -> spin\n== spin\n-> spin\n"))
	check_logs(".ink:3: in 'spin', the story ran 250000 steps", dialogue.choose.bind(0))
	check(not dialogue.is_under_way(), "the conversation goes on")


func test_a_story_calls_only_what_was_bound():
	innkeeper(story("EXTERNAL free()\nHello.\n+ [Go]\n~ free()\n-> END\n"))
	check_logs("calls free(), which the game has not bound", dialogue.choose.bind(0))
	LoamDialogue.bind_global_function("free", paid.append.bind("global"))
	dialogue.choose(0)
	check_equal(paid, ["global"])


func test_a_function_may_save_or_free_the_speaker():
	innkeeper()
	dialogue.bind_function("pay", func(_price): save())
	dialogue.choose(0)
	dialogue.choose(0)
	dialogue.stop()
	restore()
	check_equal([dialogue.is_under_way(), LoamDialogue.get_flag("nights")], [true, 1])
	check_equal(dialogue.get_text(), "This way.")
	dialogue.bind_function("pay", func(_price): dialogue.get_parent().free())
	dialogue.start("room")
	dialogue.choose(0)
	check(not is_instance_valid(dialogue), "it is still there")


func test_the_box_shows_a_conversation_with_its_portrait_and_takes_keys_and_clicks():
	use_window()
	var faces: Dictionary[String, Texture2D] = {"Mab": GradientTexture2D.new()}
	var box = add(made(LoamDialogueBox.new(), {"portraits": faces}))
	var portrait = box.get_child(0, true).get_node("%Portrait")
	innkeeper()
	await ticks(2)
	check_equal(Presses.texts(box), [])
	dialogue.start()
	await ticks(3)
	check_equal(Presses.texts(box), ["Mab", "Welcome, stranger.", "1.  A room?", "2.  Nothing."])
	var rect = box.get_child(0, true).get_global_rect()
	check_equal([rect.get_center().x, rect.end.y, portrait.texture], [640.0, 696.0, faces.Mab])
	Presses.tap(KEY_1)
	await ticks(3)
	Presses.click(Presses.button(box, "Pay."))
	await ticks(3)
	check_equal([Presses.texts(box)[0], portrait.visible], ["Porter", false])
	Presses.tap_pad(JOY_BUTTON_X)
	await ticks(2)
	check_equal(Presses.texts(box), [])


func test_the_option_on_show_is_the_one_taken_though_the_openings_action_changes_the_list():
	var text = "EXTERNAL pay(n)\nEXTERNAL coins()\n~ pay(3)\nToll.\n"
	text += "+ {coins() > 0} [Buy] Sold.\n+ [Ask] No.\n- -> END"
	for case in [[1, "No."], [0, "Toll."]]:
		paid.clear()
		dialogue = add(made(LoamDialogue.new(), {"file": story(text)}))
		dialogue.bind_function("pay", paid.append)
		dialogue.bind_function("coins", func(): return 1 - paid.size())
		check_equal(line()[2], ["Buy", "Ask"])
		dialogue.choose(case[0])
		check_equal([dialogue.get_text(), paid], [case[1], [3]])


func test_a_flag_starts_with_the_value_of_its_var():
	dialogue = add(made(LoamDialogue.new(), {"file": story("# flags: favour\nVAR favour = 7\n{favour}")}))
	check_equal(LoamDialogue.get_flag("favour"), 7)
	await ticks(2)
	LoamDialogue.set_flag("favour", 2)
	LoamSave.new_game()
	check_equal([LoamDialogue.get_flag("favour"), dialogue.get_text()], [7, "7"])
