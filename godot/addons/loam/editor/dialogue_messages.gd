@tool
extends EditorTranslationParserPlugin
## Gives a translation template the speakers, lines and options of a JSON dialogue or an ink story.


func _get_recognized_extensions() -> PackedStringArray:
	return ["json", "ink"]


func _parse_file(path: String) -> Array[PackedStringArray]:
	var messages: Array[PackedStringArray] = []
	for message in LoamDialogue._messages_in(path):
		messages.append(PackedStringArray([message]))
	return messages
