-- The sources that hold a good row of a file.
select distinct source from control.runs
where
    file_digest is not null and rows_read > rows_rejected
    and id in (select standing.id from control.standing_runs as standing);
