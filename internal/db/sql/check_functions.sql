-- Raises "<<reason name>>", which skips the rest of the pipeline, for any such function that is not among versions $6.
SELECT ('<<' || reason || ' ' || proname::text || '>>')::integer FROM (:functions) f WHERE version <> ALL ($6::text[])
