extends RefCounted
## A user's project that has just been given the addon, and was never imported. It lasts until the test ends.

const PRESET := """[preset.0]
name="Linux"
platform="Linux"
runnable=true
export_filter="all_resources"
include_filter=""
exclude_filter=""
[preset.0.options]
binary_format/architecture="x86_64"
"""

var _folder := DirAccess.create_temp("loam")
var _root := _folder.get_current_dir()
var _settings := 'config_version=5\n[application]\nrun/main_scene="res://main.tscn"\n[autoload]\n'


func _init(test):
	test.afterwards(func(): _folder = null)
	_copy("addons/loam")
	write("project.godot", _settings)
	write("main.tscn", '[gd_scene format=3]\n[node name="Main" type="Node"]\n')
	write("export_presets.cfg", PRESET)
	# Godot aborts at the end of an import during which it first finds an extension.
	write(".godot/extension_list.cfg", "res://addons/loam/loam.gdextension\n")


func write(path, text):
	_folder.make_dir_recursive(_root.path_join(path).get_base_dir())
	FileAccess.open(_root.path_join(path), FileAccess.WRITE).store_string(text)


func add_autoload(name, source):
	write(name.to_snake_case() + ".gd", source)
	_settings += '%s="*res://%s.gd"\n' % [name, name.to_snake_case()]
	write("project.godot", _settings)


## Imports the project and exports it, in the editor. This and the next two give all that Godot printed.
func export_pack():
	return _run(["--export-pack", "Linux", _root.path_join("game.pck")])


func run_game():
	return _run(["--quit-after", "2"])


## The project's settings go first, so that nothing but the pack and the library is read.
func run_pack():
	_folder.remove("project.godot")
	return _run(["--main-pack", _root.path_join("game.pck"), "--quit-after", "2"])


func _run(arguments):
	var output = []
	var code = OS.execute(OS.get_executable_path(), ["--headless", "--path", _root] + arguments, output, true)
	return output[0] + ("ERROR: the exit code is %d" % code if code else "")


func _copy(folder):
	_folder.make_dir_recursive(_root.path_join(folder))
	for file in DirAccess.get_files_at("res://" + folder):
		DirAccess.copy_absolute("res://%s/%s" % [folder, file], _root.path_join(folder).path_join(file))
	for inner in DirAccess.get_directories_at("res://" + folder):
		_copy(folder.path_join(inner))
