// options: --cpu=avx2
// modes: batch
// stock: skip
// machine: x86_64
package compiler;

/** The same results on a processor without AVX-512. */
public class NarrowerIntrinsics {
    public static void main(String[] args) throws Exception {
        ChecksumIntrinsics.main(args);
        CryptoIntrinsics.main(args);
    }
}
