-- What people were lately told of, so that no restart or second process tells them again.
create table control.told (
    subject text not null,
    kind text not null,
    told_at timestamptz not null
);
