@icon("../icons/LoamAuth.svg")
class_name LoamAuthPanel
extends PanelContainer
## The buttons of a [LoamAuth], for a title screen. They work with the mouse, the keyboard and a gamepad.

const _THEME := preload("../ui/theme.tres")
const _TITLES := {"azure": "Microsoft", "github": "GitHub", "gitlab": "GitLab", "linkedin_oidc": "LinkedIn"}

## The node that signs in. Set it before the panel is ready.
@export var auth: LoamAuth
## If true, it offers to play as a guest.
@export var allows_guests := true

var _providers: PackedStringArray = []
var _reason := ""
var _rows: VBoxContainer


func _notification(what: int) -> void:
	if what != NOTIFICATION_READY:
		return
	if not auth:
		push_error("LoamAuthPanel: auth is not set.")
		return
	if not theme and not ThemeDB.get_project_theme():
		theme = _THEME
	_rows = VBoxContainer.new()
	_rows.custom_minimum_size.x = 300.0
	add_child(_rows, false, Node.INTERNAL_MODE_FRONT)
	auth.mode_changed.connect(_show.bind("").unbind(1))
	auth.waiting_changed.connect(_show.bind(""))
	auth.failed.connect(_show)
	_offer_providers()


func _offer_providers() -> void:
	_providers = auth.providers
	_show("")
	# It may be ready after this.
	await get_tree().process_frame
	var available := await auth.get_available_providers()
	if available != _providers:
		_providers = available
		_show(_reason)


func _show(reason: String) -> void:
	if not is_inside_tree():
		return
	var focus := get_viewport().gui_get_focus_owner()
	_reason = reason
	for row in _rows.get_children():
		_rows.remove_child(row)
		row.queue_free()
	if auth.is_waiting():
		_add_label(tr("Finish signing in in your browser."))
		_add_button(tr("Cancel"), auth.cancel)
	elif auth.get_mode() == LoamAuth.Mode.ACCOUNT:
		var player := auth.get_display_name().left(32)
		_add_label(tr("Signed in as %s") % player if player else tr("Signed in"))
		_add_button(tr("Sign out"), auth.sign_out)
	else:
		_add_choices()
	if is_visible_in_tree() and (not focus or not focus.is_inside_tree()):
		for button: Button in _rows.find_children("", "Button", false, false).slice(0, 1):
			button.grab_focus()


func _add_choices() -> void:
	var is_guest := auth.get_mode() == LoamAuth.Mode.GUEST
	_add_label(tr(_reason if _reason else "Playing as a guest" if is_guest else "Not signed in"))
	if auth.protocol == LoamAuth.Protocol.SUPABASE:
		for provider in _providers:
			var title: String = _TITLES.get(provider, provider.trim_suffix("_oidc").capitalize())
			_add_button(tr("Sign in with %s") % title, auth.sign_in.bind(provider))
	else:
		_add_button(tr("Sign in"), auth.sign_in)
	if allows_guests and not is_guest:
		_add_button(tr("Play as a guest"), auth.play_as_guest)


func _add_label(text: String) -> void:
	var label := Label.new()
	label.text = text
	label.autowrap_mode = TextServer.AUTOWRAP_WORD_SMART
	label.horizontal_alignment = HORIZONTAL_ALIGNMENT_CENTER
	_rows.add_child(label)


func _add_button(text: String, action: Callable) -> void:
	var button := Button.new()
	button.text = text
	button.pressed.connect(action, CONNECT_DEFERRED)
	_rows.add_child(button)
