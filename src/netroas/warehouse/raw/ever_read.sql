-- A file's row is old news if it was ever read in the same way: an old export must not count as a
-- new arrival.
select incoming.batch_row, min(records.id)
from incoming
inner join bronze.records as records using (ref, fingerprint)
where
    records.id < $before
    and records.error is null
    and records.run_id not in (select id from control.withdrawn_runs)
group by incoming.batch_row;
