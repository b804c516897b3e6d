A tool chest. Something shifts inside it.
+ [Open it. # event: chest] -> END
