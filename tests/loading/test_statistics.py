from tests.shop import Shop


def test_postgresql_knows_the_size_of_a_large_load_before_it_folds_it(tmp_path, new_database):
    shop = Shop(tmp_path / "shop", new_database())
    rows = (f"p{n},paid,10.00,2026-01-05 10:00" for n in range(1500))
    shop.load("\n".join(["payment_id,status,amount,created_at", *rows]))
    estimate = "select reltuples from pg_class where relname = 'sale_versions'"
    assert shop.sql(estimate) == [(1500,)]


def test_postgresql_indexes_the_tables_that_a_load_has_made_large(tmp_path, new_database):
    shop = Shop(tmp_path / "shop", new_database())
    late = "select count(*) from pg_indexes where indexname like '%\\_by\\_%'"
    shop.load("payment_id,status,amount,created_at\np,paid,10.00,2026-01-05 10:00")
    assert shop.sql(late) == [(0,)]
    rows = (f"p{n},paid,10.00,2026-01-05 10:00" for n in range(15_000))
    shop.load("\n".join(["payment_id,status,amount,created_at", *rows]))
    assert shop.sql(late) == [(7,)]


def test_postgresql_counts_a_load_that_was_analysed_before_it_committed(tmp_path, new_database):
    shop = Shop(tmp_path / "shop", new_database())
    shop.project.status()
    with shop.session(write=True) as load:
        load.run("insert into control.forgotten select generate_series(1, 2000)")
        with shop.session() as autovacuum:
            autovacuum.run("analyze control.forgotten")
        load.adapt_to_growth()
        assert load.value("select reltuples from pg_class where relname = 'forgotten'") == 2000
