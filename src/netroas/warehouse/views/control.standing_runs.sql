select id
from control.runs
where not is_undone and superseded_by is null
