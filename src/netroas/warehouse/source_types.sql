select name, type from control.sources
where
    name in (
        select source from control.runs
        where
            state = 'ok' and not is_undone
            and (is_outdated and file_digest = $digest and type != $platform) is not true
    );
