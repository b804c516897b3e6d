# speaker: Cora
INCLUDE village.ink
-> greeting

== greeting ==
{quest == 2: -> congratulations}
Off over the river, are you?
+ [Any advice?] -> answer
+ [Good day.] -> END

== answer ==
A door in the plant opens from a plate on the floor. Look down.
-> END
