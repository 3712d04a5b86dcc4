SELECT :snapshot
