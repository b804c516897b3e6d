extends RefCounted
## Finds the right player, camera and inventory in a game with several players.


## Returns the nearest living player that this machine controls, or else the nearest living player.
static func nearest(players: Array, point: Vector3) -> Node3D:
	var best: Node3D
	var best_rank := Vector2.INF
	for player: Node in players:
		if player is Node3D and not LoamHealth._is_dead(player):
			var place := (player as Node3D).global_position
			var rank := Vector2(1.0 if _is_remote(player) else 0.0, place.distance_to(point))
			if rank < best_rank:
				best = player
				best_rank = rank
	return best


## Returns the current camera nearest to the player, in the player's world.
static func camera_of(player: Node3D) -> Camera3D:
	var best: Camera3D
	var least := INF
	# Godot puts every viewport in this group.
	for view: Viewport in player.get_tree().get_nodes_in_group(&"_viewports"):
		var camera := view.get_camera_3d()
		if camera and camera.get_world_3d() == player.get_world_3d():
			var distance := camera.global_position.distance_to(player.global_position)
			if distance < least:
				best = camera
				least = distance
	return best


## Returns the first inventory under the player. If there is none, returns the nearest one in the tree that is
## neither under another body nor in a branch with another member of the group.
static func inventory_of(player: Node, group: StringName) -> LoamInventory:
	var others := player.get_tree().get_nodes_in_group(group) if player.is_inside_tree() else []
	others = others.filter(func(other: Node) -> bool: return not _holds(other, player))
	var top := player
	while top:
		for inventory: LoamInventory in top.find_children("", "LoamInventory", true, false):
			if not _is_anothers(inventory, player, others):
				return inventory
		top = top.get_parent()
	return null


static func _is_remote(player: Node) -> bool:
	var peer := player.multiplayer.multiplayer_peer
	var is_online := peer and peer.get_connection_status() == MultiplayerPeer.CONNECTION_CONNECTED
	return LoamNetwork.is_remote(player) or (is_online and not player.is_multiplayer_authority())


static func _holds(above: Node, node: Node) -> bool:
	return above == node or above.is_ancestor_of(node)


static func _is_anothers(inventory: Node, player: Node, others: Array) -> bool:
	var above := inventory.get_parent()
	while not _holds(above, player):
		var is_theirs := others.any(func(other: Node) -> bool: return _holds(above, other))
		if is_theirs or (above is PhysicsBody3D and not player.is_ancestor_of(above)):
			return true
		above = above.get_parent()
	return false
