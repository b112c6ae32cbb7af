update control.runs
set superseded_by = (select own.superseded_by from control.runs as own where own.id = $run)
where superseded_by = $run;

update control.runs set is_undone = true where id = $run;
