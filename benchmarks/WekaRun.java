import java.io.BufferedReader;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import weka.classifiers.Classifier;
import weka.core.Instances;

/** Arguments: a classifier, a training set, a test set. Prints the fit's CPU seconds, then each test vector's class. */
public class WekaRun {
    static Instances read(String path) throws Exception {
        try (BufferedReader reader = Files.newBufferedReader(Path.of(path))) {
            Instances data = new Instances(reader);
            data.setClassIndex(data.numAttributes() - 1);
            return data;
        }
    }

    public static void main(String[] arguments) throws Exception {
        Instances training = read(arguments[1]), test = read(arguments[2]);
        Classifier classifier = (Classifier) Class.forName(arguments[0]).getConstructor().newInstance();
        // This thread only, so that neither the compiler nor the garbage collector is held against Weka.
        long start = ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
        classifier.buildClassifier(training);
        System.out.println((ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime() - start) / 1e9);
        for (int row = 0; row < test.numInstances(); row++) {
            System.out.println((int) classifier.classifyInstance(test.instance(row)));
        }
    }
}
