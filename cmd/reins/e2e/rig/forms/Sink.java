import javax.swing.*;

/** A window "Sink" with one field. Enter prints the field's text, and empties it. */
class Sink {
    public static void main(String[] arguments) {
        SwingUtilities.invokeLater(() -> {
            var window = new JFrame("Sink");
            var field = new JTextField(30);
            field.addActionListener(event -> {
                System.out.println(field.getText());
                field.setText("");
            });
            window.add(field);
            window.pack();
            window.setVisible(true);
        });
    }
}
