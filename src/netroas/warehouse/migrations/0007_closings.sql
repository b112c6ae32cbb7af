-- The months of the statement that are closed. Like a rate, each holds for one project currency.
create table control.closings (
    month date not null,
    currency text not null,
    closed_at timestamptz not null
);

-- What they said when they were closed. An adjustment has the month that it came from.
create table control.closed_entries (
    currency text not null,
    basis text not null,
    day date not null,
    line text not null,
    name text not null,
    origin date,
    amount numeric(38, 18) not null
);
