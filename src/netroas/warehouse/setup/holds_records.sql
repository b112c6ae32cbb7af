select exists(
    select 1 from bronze.records
    where source = $source and run_id in (select id from control.runs where not is_undone)
);
