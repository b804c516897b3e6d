@tool
extends EditorImportPlugin
## Imports a file of heights as an Image at its full precision. Godot's own importers cut a PNG to 8 bits.


func _get_importer_name() -> String:
	return "loam.heightmap"


func _get_visible_name() -> String:
	return "Loam Heightmap"


func _get_recognized_extensions() -> PackedStringArray:
	return ["exr", "png", "r16"]


func _get_save_extension() -> String:
	return "res"


func _get_resource_type() -> String:
	return "Image"


## Below Godot's own, so that pictures are still textures.
func _get_priority() -> float:
	return 0.1


func _get_preset_name(_preset: int) -> String:
	return "Default"


func _get_import_options(_path: String, _preset: int) -> Array[Dictionary]:
	return []


func _import(
	source: String, save_path: String, _options: Dictionary, _variants: Array[String], _files: Array[String]
) -> Error:
	var image := LoamTerrainHeightmap3D.load_image(source)
	if not image:
		return ERR_FILE_CORRUPT
	return ResourceSaver.save(image, save_path + ".res", ResourceSaver.FLAG_COMPRESS)
