select
    records.id as record_id, records.run_id, records.source, records.file_row, records.page,
    records.read_at, records.error, runs.file_name, runs.started_at as loaded_at,
    'rejected' as state
from bronze.records as records
inner join control.runs as runs on records.run_id = runs.id
where records.error is not null and records.record_key = $payment
order by records.id;
