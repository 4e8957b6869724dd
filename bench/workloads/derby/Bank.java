import java.math.BigDecimal;
import java.sql.*;
import java.time.LocalDate;
import java.util.Random;

public class Bank {
    static final String URL = "jdbc:derby:memory:bank";
    static final String[] SCHEMA = {
        "CREATE TABLE branch (id INT PRIMARY KEY, city VARCHAR(20), turnover DECIMAL(14,2) DEFAULT 0)",
        "CREATE TABLE account (id INT PRIMARY KEY, branch INT REFERENCES branch, owner VARCHAR(30), balance DECIMAL(12,2) CHECK (balance >= 0))",
        "CREATE TABLE transfer (id INT GENERATED ALWAYS AS IDENTITY, source INT REFERENCES account, target INT REFERENCES account,"
            + " amount DECIMAL(12,2), booked DATE)",
        "CREATE TRIGGER count_turnover AFTER INSERT ON transfer REFERENCING NEW AS t FOR EACH ROW"
            + " UPDATE branch SET turnover = turnover + t.amount WHERE id = MOD(t.source, 12)",
    };
    static final String[] REPORTS = {
        "SELECT b.city, b.turnover, COUNT(*), SUM(a.balance) FROM branch b JOIN account a ON a.branch = b.id GROUP BY b.city, b.turnover ORDER BY 1",
        "SELECT MONTH(booked), COUNT(DISTINCT source), AVG(amount) FROM transfer GROUP BY MONTH(booked) ORDER BY 1",
        "SELECT id, UPPER(owner) FROM account a WHERE NOT EXISTS (SELECT 1 FROM transfer WHERE target = a.id) ORDER BY id",
        "SELECT source, SUM(amount) s FROM transfer GROUP BY source HAVING COUNT(*) > 3 ORDER BY s DESC, source FETCH FIRST 20 ROWS ONLY",
    };

    static int update(PreparedStatement statement, Object... values) throws SQLException {
        for (int i = 0; i < values.length; i++) statement.setObject(i + 1, values[i]);
        return statement.executeUpdate();
    }

    static void print(ResultSet rows) throws SQLException {
        StringBuilder out = new StringBuilder();
        for (; rows.next(); out.append('\n'))
            for (int i = 1; i <= rows.getMetaData().getColumnCount(); i++) out.append(rows.getString(i)).append(' ');
        System.out.print(out);
    }

    public static void main(String[] args) throws Exception {
        int transfers = Integer.parseInt(args[0]), accounts = transfers / 4, refused = 0;
        Random random = new Random(14);
        try (Connection db = DriverManager.getConnection(URL + ";create=true"); Statement sql = db.createStatement()) {
            db.setAutoCommit(false);
            for (String definition : SCHEMA) sql.execute(definition);
            for (int i = 0; i < 12; i++) sql.execute("INSERT INTO branch (id, city) VALUES (" + i + ", 'City " + (char) ('A' + i) + "')");
            PreparedStatement open = db.prepareStatement("INSERT INTO account VALUES (?, ?, ?, ?)");
            for (int i = 0; i < accounts; i++) update(open, i, i % 12, Long.toString(random.nextLong() >>> 20, 36), random.nextInt(2000));
            db.commit();

            PreparedStatement move = db.prepareStatement("UPDATE account SET balance = balance + ? WHERE id = ?");
            PreparedStatement book = db.prepareStatement("INSERT INTO transfer (source, target, amount, booked) VALUES (?, ?, ?, ?)");
            PreparedStatement history = db.prepareStatement("SELECT booked, amount FROM transfer WHERE source = ? ORDER BY booked, amount");
            for (int i = 0; i < transfers; i++) {
                int source = random.nextInt(accounts), target = random.nextInt(accounts);
                BigDecimal amount = BigDecimal.valueOf(random.nextInt(40000), 2);
                try {
                    update(move, amount, target);
                    update(move, amount.negate(), source);
                    update(book, source, target, amount, Date.valueOf(LocalDate.ofYearDay(2023, 1 + i * 365 / transfers)));
                    db.commit();
                } catch (SQLIntegrityConstraintViolationException overdrawn) {
                    db.rollback();
                    refused++;
                    history.setInt(1, source);
                    print(history.executeQuery());
                }
            }
            for (String report : REPORTS) print(sql.executeQuery(report));
            db.commit();
        }
        System.out.println(refused + " refused");
        try {
            DriverManager.getConnection(URL + ";drop=true");
        } catch (SQLException dropped) { // Derby reports success so.
            System.out.println(dropped.getSQLState());
        }
    }
}
