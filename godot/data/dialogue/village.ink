// What the villagers share. quest.gd binds the functions.
# flags: quest
VAR quest = 0
EXTERNAL count(item)
EXTERNAL give(item)
EXTERNAL take(item, amount)

== congratulations ==
I heard the bell. Well done!
-> END
