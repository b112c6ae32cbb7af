-- Rejected records that nothing has mended: no later record has the same key or, for a row with no
-- key, no file of the same name came later.
select
    records.id,
    records.run_id,
    records.source,
    records.record_key,
    runs.file_name,
    records.file_row,
    records.page,
    records.error
from bronze.records as records
inner join control.runs as runs on records.run_id = runs.id
where
    records.error is not null
    and records.run_id in (select id from control.standing_runs)
    and not exists (
        select 1
        from bronze.records as later
        where
            later.ref = records.ref
            and later.id > records.id
            and (records.read_at is not null or later.run_id != records.run_id)
            and later.run_id in (select id from control.standing_runs)
    )
    and not exists (
        select 1
        from control.runs as later
        where
            records.record_key is null
            and later.source = runs.source
            and later.file_name = runs.file_name
            and later.id > runs.id
            and later.file_reading is not null
            and not later.is_undone
    )
