package programs;

/** The object that bytecode programs work on. Each field is named by its descriptor. */
public class Cell {
    public boolean Z;
    public byte B;
    public char C;
    public short S;
    public int I;
    public long J;
    public float F;
    public double D;
    public Cell next;

    public Cell(int value) {
        I = value;
    }

    public static long digest(Cell cell) {
        if (cell == null) return 0;
        long narrow = (((cell.Z ? 1 : 0) * 31L + cell.B) * 31 + cell.C) * 31 + cell.S;
        long link = cell.next == null ? 0 : cell.next == cell ? 1 : cell.next.I;
        return (((narrow * 31 + cell.I) * 31 + cell.J) * 31 + Double.doubleToLongBits(cell.F + cell.D)) * 31 + link;
    }
}
