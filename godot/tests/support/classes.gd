extends RefCounted
## Finds Loam's classes, so that a new one lands inside the generic tests.

const ADDON := "res://addons/loam"
## Not for users: the editor hides it, and scripts cannot make one.
const INTERNAL := ["LoamDriver"]


static func native():
	var is_public = func(name):
		return ClassDB.class_get_api_type(name) == ClassDB.API_EXTENSION and name not in INTERNAL
	var names = Array(ClassDB.get_class_list()).filter(is_public)
	names.sort()
	return names


static func nodes():
	return native().filter(func(name): return ClassDB.is_parent_class(name, "Node"))


static func scripts(folder = ADDON):
	var found = []
	for file in ResourceLoader.list_directory(folder):
		if file.ends_with("/"):
			found += scripts(folder.path_join(file.trim_suffix("/")))
		elif file.get_extension() == "gd":
			found.append(load(folder.path_join(file)))
	return found


static func is_public(member):
	var headings = PROPERTY_USAGE_CATEGORY | PROPERTY_USAGE_GROUP | PROPERTY_USAGE_SUBGROUP
	return not (
		member.name.begins_with("_") or member.name.begins_with("@") or member.get("usage", 0) & headings
	)


static func properties(name):
	return ClassDB.class_get_property_list(name, true).filter(is_public)


static func methods(name):
	return ClassDB.class_get_method_list(name, true).filter(is_public)
